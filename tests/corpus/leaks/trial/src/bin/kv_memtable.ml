(* A key-value store whose memory table grows and is flushed again and again, ending nearly full, without leaking. *)
let limit = 24_000_000
let memtable = Hashtbl.create 1024
let size = ref 0
let segments = ref 0

let flush () =
  let keys = Hashtbl.fold (fun key _ keys -> key :: keys) memtable [] in
  segments := !segments + min 1 (List.length keys);
  Hashtbl.reset memtable;
  size := 0

let put key value =
  Hashtbl.replace memtable key value;
  size := !size + String.length key + String.length value;
  if !size > limit then flush ()

let () =
  Memtrace.trace_if_requested ();
  for n = 1 to 345_000 do
    let key = Printf.sprintf "user:%09d" (Random.int 1_000_000_000) in
    put key (String.make (200 + Random.int 400) 'v');
    if n mod 5000 = 0 then Unix.sleepf 0.003
  done;
  Printf.printf "%d segments\n" !segments
