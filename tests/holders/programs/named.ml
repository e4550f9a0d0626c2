(* Each value has as many times 10 kB as its line's number, so its size tells its right name. *)
let[@inline never] make line = ref (Bytes.create (10_000 * line))

exception Unused of int
external identity : 'a -> 'a = "%identity"

let hidden = make __LINE__
let exported = make __LINE__
let shadowed = make __LINE__
let first_use () = Obj.repr (Unused (Bytes.length !shadowed))
let shadowed = make __LINE__

let first,
    second =
  (make (__LINE__ - 2), make (__LINE__ - 1))

module Outer = struct
  let secret = make __LINE__
  let visible = make __LINE__

  module Inner = struct
    let deep = make __LINE__
  end

  let use () = Obj.repr secret
end

module Private = struct
  let within = make __LINE__
end

let last = make __LINE__

let use_all () =
  [ first_use (); Outer.use () ] @ List.map Obj.repr [ identity hidden; first; Private.within; last ]
