(* Keeps some data from a module initialiser on, and prints what the runtime has counted. *)
let early = Array.init 100_000 (fun i -> Bytes.make 100 (Char.chr (i land 127)))
let table = Hashtbl.create 16

let[@inline never] remember i = Hashtbl.replace table i (string_of_int i)
let[@inline never] forget i = ignore (Sys.opaque_identity (List.init 20 (fun j -> (i, j))))

let () =
  for i = 1 to 400_000 do
    remember i;
    forget i
  done;
  let pixels = Bigarray.(Array1.create char c_layout 50_000_000) in
  Bigarray.Array1.fill pixels 'x';
  Gc.full_major ();
  let minor, promoted, major = Gc.counters () in
  let stat = Gc.stat () in
  Printf.printf {|{"allocated": %.0f, "live": %d, "heap": %d, "minor": %d, "major": %d}|}
    (8. *. (minor +. major -. promoted))
    (8 * stat.live_words) (8 * stat.heap_words) stat.minor_collections stat.major_collections;
  ignore (Sys.opaque_identity (early, table, pixels))
