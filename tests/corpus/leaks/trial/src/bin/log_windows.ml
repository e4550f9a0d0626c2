(* A log processor that gathers lines into windows of uneven length and drops each after its report, so it does not leak. *)
let pattern = Re.Posix.compile_pat "^([A-Z]+) ([^ ]+) ([0-9]+)$"

let line () =
  Printf.sprintf "GET /shop/%s/%d %d" (String.make 80 'c') (Random.int 300) (Random.int 900)

let parse text =
  let groups = Re.exec pattern text in
  (Re.Group.get groups 2, int_of_string (Re.Group.get groups 3))

let report window =
  let slow = List.filter (fun (_, ms) -> ms > 890) window in
  Printf.printf "%d of %d slow\n" (List.length slow) (List.length window)

let process length =
  let window = ref [] in
  for _ = 1 to length do
    window := parse (line ()) :: !window
  done;
  report !window

let () =
  Memtrace.trace_if_requested ();
  List.iter process [ 20_000; 45_000; 15_000; 60_000; 30_000; 25_000; 75_000; 40_000 ]
