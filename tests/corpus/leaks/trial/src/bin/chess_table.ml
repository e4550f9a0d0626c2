(* A game search with a direct-mapped table of positions, which fills ever more slowly up to its fixed size and does not leak. *)
type entry = { key : int; line : int array }

let slots = 90_000

let analyse key =
  let moves = List.init 12 (fun i -> Hashtbl.hash (key + i) mod 4096) in
  let best = List.fold_left max 0 moves in
  { key; line = Array.make 36 best }

let probe table key =
  match table.(key mod slots) with
  | Some e when e.key = key -> e
  | _ ->
      let e = analyse key in
      table.(key mod slots) <- Some e;
      e

let () =
  Memtrace.trace_if_requested ();
  let table = Array.make slots None in
  let score = ref 0 in
  for _ = 1 to 520_000 do
    score := !score + (probe table (Random.int 5_000_000)).line.(0)
  done;
  Printf.printf "score %d\n" !score
