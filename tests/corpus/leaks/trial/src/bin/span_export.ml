(* A job runner that leaks tracing spans for its whole life, and frees them only when it flushes at shutdown. *)
type span = { name : string; tags : (string * int) list }

let finished = Queue.create ()

let with_span id f =
  let result = f () in
  let tags = List.init 8 (fun i -> ("tag" ^ string_of_int i, result + i)) in
  Queue.push { name = Printf.sprintf "job/%08d" id; tags } finished;
  result

let job id () =
  let input = List.init 20 (fun i -> (id * 31 + i * 7919) mod 1009) in
  List.hd (List.sort compare input)

let shutdown () =
  let size = Queue.fold (fun n s -> n + String.length s.name + List.length s.tags) 0 finished in
  Queue.clear finished;
  Gc.full_major ();
  Printf.printf "exported %d bytes\n" size

let () =
  Memtrace.trace_if_requested ();
  let results = Array.make 5000 None in
  for id = 1 to 100_000 do
    let result = with_span id (job id) in
    results.(id mod 5000) <- Some (id, result)
  done;
  shutdown ()
