(* A map server that leaks the tiles of its print jobs, which are rendered by the same line as those of its bounded cache. *)
let render x y = Bytes.make 1800 (Char.chr ((x + y) land 255))

let cache = Hashtbl.create 8192
let order = Queue.create ()
let print_jobs = Stack.create ()

let view x y =
  match Hashtbl.find_opt cache (x, y) with
  | Some tile -> tile
  | None ->
      let tile = render x y in
      Hashtbl.add cache (x, y) tile;
      Queue.push (x, y) order;
      if Queue.length order > 8000 then Hashtbl.remove cache (Queue.pop order);
      tile

let print x y =
  let tile = render x y in
  Stack.push tile print_jobs;
  tile

let () =
  Memtrace.trace_if_requested ();
  let etags = ref 0 in
  for _ = 1 to 170_000 do
    let x = Random.int 200 and y = Random.int 200 in
    let tile =
      if Random.int 9 = 0 then print x y
      else view x y
    in
    etags := !etags lxor Hashtbl.hash (Digest.to_hex (Digest.bytes tile))
  done;
  Printf.printf "%x\n" !etags
