(* Needs OCaml 5. Data that only a suspended fiber, a running one or another domain has. *)
type _ Effect.t += Park : unit Effect.t

let parked : (unit, unit) Effect.Deep.continuation list ref = ref []
let data count = List.init count Truth.text
let started = Atomic.make false

let handle work =
  Effect.Deep.try_with work ()
    { effc = (fun (type a) (action : a Effect.t) ->
          match action with
          | Park -> Some (fun (k : (a, unit) Effect.Deep.continuation) -> parked := k :: !parked)
          | _ -> None) }

let[@inline never] sleeper () =
  let mine = data 5000 in
  Truth.size "parked" mine;
  Effect.perform Park;
  ignore (Sys.opaque_identity mine)

let[@inline never] in_domain () =
  let mine = data 6000 in
  Truth.size "stack of Fibers.in_domain" mine;
  Atomic.set started true;
  Unix.sleep 10_000;
  ignore (Sys.opaque_identity mine)

let[@inline never] inner () =
  let mine = data 7000 in
  Truth.size "stack of Fibers.inner" mine;
  Truth.wait ();
  ignore (Sys.opaque_identity mine)

let[@inline never] outer () =
  let mine = data 8000 in
  Truth.size "stack of Fibers.outer" mine;
  handle inner;
  ignore (Sys.opaque_identity mine)

let () =
  handle sleeper;
  ignore (Domain.spawn in_domain);
  while not (Atomic.get started) do Unix.sleepf 0.001 done;
  outer ();
  ignore (Sys.opaque_identity parked);
  Unix._exit 0
