(* An address lookup with a large start-up table and a small steady leak: its rate limiter never forgets a client. *)
type bucket = { mutable tokens : int; hits : int array }

let buckets = Hashtbl.create 65_536

let load_ranges () =
  Array.init 250_000 (fun i -> (string_of_int i, String.make 120 'r'))

let allow client =
  if not (Hashtbl.mem buckets client) then
    Hashtbl.add buckets client { tokens = 50; hits = Array.make 24 0 };
  let b = Hashtbl.find buckets client in
  b.tokens <- b.tokens - 1;
  b.hits.(0) <- b.hits.(0) + 1;
  b.tokens >= 0

let answer ranges =
  let code, region = ranges.(Random.int (Array.length ranges)) in
  String.concat "," [ code; String.uppercase_ascii region; region ]

let () =
  Memtrace.trace_if_requested ();
  let ranges = load_ranges () in
  let sent = ref 0 in
  for n = 1 to 600_000 do
    if allow ((n / 12) + Random.int 20) then
      sent := !sent + String.length (answer ranges)
  done;
  Printf.printf "%d bytes from %d ranges\n" !sent (Array.length ranges)
