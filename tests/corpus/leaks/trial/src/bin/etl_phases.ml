(* A batch job that extracts, groups and formats orders in phases, each dropping the data of the one before, and does not leak. *)
type order = { customer : int; note : string }

let extract count =
  List.init count (fun _ -> { customer = Random.int 60_000; note = String.make 200 'o' })

let group orders =
  let totals = Hashtbl.create 1024 in
  let add o =
    if not (Hashtbl.mem totals o.customer) then Hashtbl.add totals o.customer (Array.make 48 0);
    let weeks = Hashtbl.find totals o.customer in
    let week = Hashtbl.hash (Digest.string o.note, o.customer) mod 48 in
    weeks.(week) <- weeks.(week) + 1
  in
  List.iter add orders;
  totals

let format totals =
  let row weeks = String.concat "," (List.map string_of_int (Array.to_list weeks)) in
  Hashtbl.fold (fun _ weeks rows -> row weeks :: rows) totals []

let verify rows =
  List.fold_left (fun n row -> n + List.length (String.split_on_char ',' row)) 0 rows

let phase f input =
  let output = f input in
  Gc.full_major ();
  output

let () =
  Memtrace.trace_if_requested ();
  let cells = extract 180_000 |> phase group |> phase format |> verify in
  Printf.printf "%d cells\n" cells
