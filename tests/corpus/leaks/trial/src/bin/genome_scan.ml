(* A read aligner that does not leak, though its reference is so large that the collector never reaches its discarded batches. *)
let load_reference () = Array.init 24 (fun c -> Bytes.make 7_000_000 "ACGT".[c mod 4])

let read reference =
  let chromosome = reference.(Random.int (Array.length reference)) in
  Bytes.sub_string chromosome (Random.int 6_000_000) 150

let gc_content text =
  let n = ref 0 in
  String.iter (fun c -> if c = 'G' || c = 'C' then incr n) text;
  !n

let scan reference =
  let batch = List.init 8000 (fun _ -> read reference) in
  List.fold_left (fun n text -> n + gc_content text) 0 batch

let () =
  Memtrace.trace_if_requested ();
  let reference = load_reference () in
  Gc.full_major ();
  let total = ref 0 in
  for _ = 1 to 32 do
    total := !total + scan reference;
    Unix.sleepf 0.01
  done;
  Printf.printf "%d in %d chromosomes\n" !total (Array.length reference)
