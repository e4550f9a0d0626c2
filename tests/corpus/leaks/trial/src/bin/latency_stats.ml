(* A load balancer simulation that leaks, because it stores every latency it has seen in an array that doubles. *)
type series = { mutable data : float array; mutable used : int }

let latencies = { data = Array.make 1024 0.; used = 0 }

let grow s =
  let bigger = Array.make (2 * s.used) 0. in
  Array.blit s.data 0 bigger 0 s.used;
  s.data <- bigger

let observe s x =
  if s.used = Array.length s.data then grow s;
  s.data.(s.used) <- x;
  s.used <- s.used + 1

let () =
  Memtrace.trace_if_requested ();
  let backends = Array.init 30_000 (fun i -> ("backend-" ^ string_of_int i, ref 0)) in
  let in_flight = Array.make 20_000 None in
  for n = 1 to 2_700_000 do
    let name, served = backends.(Random.int (Array.length backends)) in
    incr served;
    in_flight.(n mod 20_000) <- Some (name, n);
    observe latencies (-.log (1. -. Random.float 1.))
  done;
  Printf.printf "%s served %d\n" (fst backends.(0)) !(snd backends.(0))
