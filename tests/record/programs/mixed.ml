(* Reaches malloc in each way that OCaml code can. *)
external lose : int -> unit = "lose"
external lose_quickly : int -> unit = "lose_quickly" [@@noalloc]
external call_back : (unit -> unit) -> unit = "call_back"

let[@inline never] plain () = lose 10_000_000; Sys.opaque_identity ()
let[@inline never] quick () = lose_quickly 20_000_000; Sys.opaque_identity ()
let[@inline never] inner () = lose 30_000_000; Sys.opaque_identity ()
let[@inline never] outer () = call_back inner; Sys.opaque_identity ()

let () =
  plain ();
  quick ();
  outer ()
