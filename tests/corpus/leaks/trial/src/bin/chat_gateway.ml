(* A chat gateway that leaks a record per closed connection while under load, then only answers health checks until it is stopped. *)
type connection = { nick : string; inbox : Bytes.t; mutable closed : bool }

let members : connection list array = Array.make 64 []

let connect n =
  let c = { nick = "guest" ^ string_of_int n; inbox = Bytes.create 1500; closed = false } in
  members.(n mod 64) <- c :: members.(n mod 64);
  c

let say c text =
  let json = `Assoc [ ("from", `String c.nick); ("text", `String text) ] in
  let wire = Yojson.Safe.to_string json in
  if not c.closed then Bytes.blit_string wire 0 c.inbox 0 (String.length wire)

let health () =
  let rooms = List.init 64 (fun i -> (string_of_int i, `Bool (members.(i) != []))) in
  String.length (Yojson.Safe.to_string (`Assoc rooms))

let () =
  Memtrace.trace_if_requested ();
  for n = 1 to 30_000 do
    let c = connect n in
    List.iter (say c) [ "hello"; "is anyone here?"; "bye" ];
    c.closed <- true;
    if n mod 200 = 0 then Unix.sleepf 0.004
  done;
  for _ = 1 to 280 do
    assert (health () > 0);
    Unix.sleepf 0.005
  done
