(* Uses Gc.Memprof itself, after as many rounds of other work as its argument says.
   A second argument is a program to execute at the end. *)
let work rounds =
  for i = 1 to rounds do ignore (Sys.opaque_identity (List.init 100 (fun j -> (i, j)))) done

let () =
  work (int_of_string Sys.argv.(1));
  (try Gc.Memprof.stop () with Failure _ -> print_endline "not running");
  let samples = ref 0 in
  let count _ = incr samples; None in
  let tracker = { Gc.Memprof.null_tracker with alloc_minor = count } in
  ignore (Gc.Memprof.start ~sampling_rate:0.01 tracker);
  work 1000;
  Gc.Memprof.stop ();
  Printf.printf "sampled: %b\n%!" (!samples > 3000);
  if Array.length Sys.argv > 2 then Unix.execvp Sys.argv.(2) [| Sys.argv.(2) |]
