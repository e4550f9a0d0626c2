(* Domains and effects, for OCaml 5. Domain n keeps n times 8 MB. *)
open Effect.Deep

type _ Effect.t += Next : int Effect.t

let[@inline never] buffer () = ignore (Sys.opaque_identity Bigarray.(Array1.create char c_layout 20_000))
let[@inline never] hoard count = List.init count (fun _ -> Bytes.create 7960)
let[@inline never] in_fiber () = buffer (); String.make (1 + Effect.perform Next) 'x'

let effects rounds =
  let rec sum n = if n = 0 then 0 else String.length (in_fiber ()) + sum (n - 1) in
  let handle (type a) (request : a Effect.t) =
    match request with
    | Next -> Some (fun (k : (a, int) continuation) -> continue k 999)
    | _ -> None
  in
  try_with sum rounds { effc = handle }

let () =
  let run n () =
    let helper = Thread.create (fun () -> ignore (effects 100)) () in
    let kept = hoard (1000 * n) in
    Thread.join helper;
    (kept, effects 3000)
  in
  let results = List.map Domain.join (List.init 3 (fun i -> Domain.spawn (run (i + 1)))) in
  Gc.full_major ();
  List.iter (fun (kept, sum) -> Printf.printf "%d %d\n" (List.length kept) sum) results
