(* A report writer that reuses one Buffer, which grows to fit the largest report and no further, so it does not leak. *)
let out = Buffer.create 1024
let padding = String.make 400 ' '

let add_row n =
  let cells = [ string_of_int n; string_of_int (n * 37 mod 1000); padding ] in
  List.iter (Buffer.add_string out) cells;
  Buffer.add_char out '\n'

let write rows =
  Buffer.clear out;
  for n = 1 to rows do add_row n done;
  Buffer.length out

let () =
  Memtrace.trace_if_requested ();
  let recent = Array.make 16 "" in
  for report = 1 to 90 do
    let largest = min 35_000 (1500 * report) in
    let size = write ((largest / 2) + Random.int (largest / 2)) in
    recent.(report mod 16) <- Printf.sprintf "report %d: %d bytes" report size
  done;
  print_endline recent.(0)
