(* Data behind every kind of root that is no top-level value, and data that several roots share. *)
external keep_in_c : 'a -> unit = "keep_in_c"
external hold_in_c : 'a -> (unit -> unit) -> unit = "hold_in_c"

module Keyed = Ephemeron.K1.Make (struct
  type t = string
  let equal = ( == )
  let hash = Hashtbl.hash
end)

let data count = List.init count Truth.text
let by_id = Hashtbl.create 16
let by_name = Hashtbl.create 16
let weak = Weak.create 100
let weakly_known = data 1100
let keys = Array.init 50 (fun i -> string_of_int (1000 + i))
let attached = Keyed.create 16
let finalised = ref 0
let whole = Bigarray.(Array1.create char c_layout 3_000_000)
let view = Bigarray.(Array1.sub (Array1.create float64 c_layout 250_000) 10 2)
let first_name = data 1200
let second_name = first_name
let started = Semaphore.Counting.make 0

let[@inline never] worker () =
  let mine = data 7000 in
  Truth.size "stack of Roots.worker" mine;
  Semaphore.Counting.release started;
  Unix.sleep 10_000;
  ignore (Sys.opaque_identity mine)

let[@inline never] fill () =
  let records = List.init 2000 (fun i -> (i, Bytes.create 100, i)) in
  List.iter (fun ((i, _, _) as record) ->
      Hashtbl.replace by_id i record;
      Hashtbl.replace by_name (string_of_int i) record) records;
  Printf.printf "shared by Roots.by_id and Roots.by_name=%d\n"
    (2000 * 8 * Obj.reachable_words (Obj.repr (List.hd records)));
  Weak.set weak 0 (Some weakly_known);
  Array.iter (fun key -> Keyed.replace attached key (Bytes.create 10_000)) keys;
  Keyed.replace attached (String.make 3 'k') (Bytes.create 5_000_000);
  let for_c = data 5000 in
  keep_in_c for_c;
  Truth.size "global roots of C code" for_c;
  let for_finaliser = data 6000 in
  Gc.finalise (fun _ -> ignore (Sys.opaque_identity for_finaliser)) finalised;
  Truth.size "finalisers" for_finaliser

let[@inline never] lend () =
  let lent = data 8000 in
  Truth.size "lent" lent;
  hold_in_c lent Truth.wait

let[@inline never] main () =
  let local = data 9000 in
  Truth.size "stack of Roots.main" local;
  lend ();
  ignore (Sys.opaque_identity local)

let () =
  fill ();
  ignore (Thread.create worker ());
  Semaphore.Counting.acquire started;
  Dynlink.loadfile Sys.argv.(1);
  Truth.size "Roots.weakly_known" weakly_known;
  Truth.size "Roots.first_name" second_name;
  main ();
  ignore (Sys.opaque_identity (by_id, by_name, weak, keys, attached, finalised, whole, view))
