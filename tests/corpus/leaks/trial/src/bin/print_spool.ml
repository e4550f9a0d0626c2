(* A print spooler whose queue fills during the morning rush and drains afterwards, so it does not leak. *)
type job = { owner : string; pages : string list }

let spool = Queue.create ()
let quotas = Hashtbl.create 256
let reprints = Queue.create ()

let submit () =
  let pages = List.init (1 + Random.int 4) (fun _ -> String.make 400 'p') in
  Queue.push { owner = "desk" ^ string_of_int (Random.int 200); pages } spool

let print job =
  let toner = Digest.string (String.concat "\012" job.pages) in
  Hashtbl.replace quotas job.owner (List.length job.pages, toner);
  Queue.push job reprints;
  if Queue.length reprints > 2000 then ignore (Queue.pop reprints)

let arrivals minute = if minute < 60 then 200 else if minute < 260 then 500 else 100

let () =
  Memtrace.trace_if_requested ();
  for minute = 1 to 1100 do
    for _ = 1 to arrivals minute do submit () done;
    for _ = 1 to 300 do Option.iter print (Queue.take_opt spool) done;
    Unix.sleepf 0.001
  done;
  Printf.printf "%d jobs left\n" (Queue.length spool)
