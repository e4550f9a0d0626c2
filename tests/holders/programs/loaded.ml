(* A plugin of roots.ml. *)
let cache = List.init 10_000 (fun i -> (i, i, i))
let () = Printf.printf "Loaded.cache=%d\n" (8 * Obj.reachable_words (Obj.repr cache))
