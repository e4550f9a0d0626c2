(* A spelling checker that spends the first part of its run loading a dictionary, and does not leak. *)
module Words = Set.Make (String)

let word n = String.init (6 + (n mod 9)) (fun i -> Char.chr (97 + (Hashtbl.hash (n + i) mod 26)))

let load () =
  let entries = Hashtbl.create 1024 in
  for n = 0 to 179_999 do
    Hashtbl.replace entries (word n) (String.make 90 'd')
  done;
  entries

let suggestions entries w =
  List.init (String.length w) (fun i -> String.sub w 0 i ^ String.sub w (i + 1) (String.length w - i - 1))
  |> List.filter (Hashtbl.mem entries)
  |> Words.of_list

let check entries document =
  let unknown = List.filter (fun w -> not (Hashtbl.mem entries w)) document in
  List.map (fun w -> (w, suggestions entries w)) unknown

let () =
  Memtrace.trace_if_requested ();
  let entries = load () in
  let mistakes = ref 0 in
  for _ = 1 to 200 do
    let document = List.init 4000 (fun _ -> word (Random.int 210_000)) in
    mistakes := !mistakes + List.length (check entries document)
  done;
  Printf.printf "%d mistakes against %d words\n" !mistakes (Hashtbl.length entries)
