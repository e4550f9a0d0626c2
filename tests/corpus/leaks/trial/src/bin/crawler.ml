(* A crawler with two leaks: it keeps a summary of every page, and the whole body of each page that fails. *)
module By_id = Map.Make (Int)

let summaries = ref By_id.empty
let failures = ref []
let robots = Array.make 4000 []

let download id =
  String.make (800 + Random.int 1000) (Char.chr (97 + (id mod 26)))

let summarise id body =
  let summary = String.sub body 0 120 in
  summaries := By_id.add id summary !summaries

let visit id =
  let host = Random.int 4000 in
  robots.(host) <- List.init 4 (fun i -> "/private/" ^ string_of_int (host + i));
  let body = download id in
  if Random.int 4 = 0 then failures := (id, body) :: !failures
  else summarise id body;
  Digest.string body

let () =
  Memtrace.trace_if_requested ();
  let last = ref "" in
  for id = 1 to 150_000 do
    last := visit id
  done;
  print_endline (Digest.to_hex !last)
