(* Names that a symbol does not give back plainly. Each function is on the stack of a malloc. *)
let kept = ref []
let stay n = ignore (Sys.opaque_identity n)
let[@inline never] my__helper n = kept := Bigarray.(Array1.create char c_layout n) :: !kept; stay n
let[@inline never] anon_fn_count n = my__helper n; stay n
let[@inline never] ( +. ) a b = anon_fn_count (a + b); stay a
let[@inline never] cold_start' a = a +. 1; stay a

(* A closure that calls nothing has no debug information, so only its symbol names it. *)
let[@inline never] close data =
  let rec give__back n = if n = 0 then data else give__back (n - 1) in
  give__back

let callback = close (Bytes.make 5_000_000 'x')
let () = cold_start' 10_000_000; at_exit (fun () -> stay callback)
