(* Things that a recorder could disturb. The first argument chooses one. *)
let keep x = ignore (Sys.opaque_identity x)
let[@inline never] work n = List.fold_left ( + ) 0 (List.init n (fun i -> i * i mod 7))
let[@inline never] buffer () = keep (Bigarray.(Array1.create char c_layout 20_000))

let busy rounds =
  let sum = ref 0 in
  for _ = 1 to rounds do
    sum := !sum + work 100;
    buffer ()
  done;
  !sum

let threads () =
  let sums = Array.make 8 0 in
  let run i = for _ = 1 to 20 do sums.(i) <- sums.(i) + busy 10; Thread.yield () done in
  List.iter Thread.join (List.init 8 (Thread.create run));
  Array.iter (Printf.printf "%d\n") sums

let fork () =
  keep (busy 100);
  match Unix.fork () with
  | 0 -> Printf.printf "child %d\n" (busy 300); exit 7
  | pid ->
    (match Unix.waitpid [] pid with
     | _, Unix.WEXITED status -> Printf.printf "status %d, parent %d\n" status (busy 100)
     | _ -> print_endline "the child was killed")

let exec () =
  Printf.printf "before %d\n%!" (busy 100);
  Printf.printf "shell %d\n%!" (Sys.command "exit 4");
  Unix.execv Sys.executable_name [| Sys.executable_name; "raise" |]

let rec sink depth list =
  if depth mod 50 = 0 then buffer ();
  1 + sink (depth + 1) (depth :: list)

(* Each attempt starts a little deeper, so that the stack ends at another instruction. *)
let overflow () =
  let rec from depth = if depth = 0 then sink 0 [] else 1 + from (depth - 1) in
  for attempt = 1 to 12 do
    try keep (from attempt) with Stack_overflow -> print_endline "caught"
  done

let finalisers () =
  let count = ref 0 in
  for i = 1 to 3000 do
    Gc.finalise (fun _ -> buffer (); incr count) (ref i)
  done;
  Gc.full_major ();
  Gc.compact ();
  Printf.printf "%d finalised\n" !count

let signals () =
  let count = ref 0 in
  Sys.set_signal Sys.sigalrm (Signal_handle (fun _ -> buffer (); incr count));
  keep (Unix.setitimer ITIMER_REAL { it_interval = 0.001; it_value = 0.001 });
  while !count < 100 do keep (busy 1) done;
  print_endline "interrupted"

let plugin () =
  Dynlink.loadfile Sys.argv.(2);
  Printf.printf "after %d\n" (busy 100)

let () =
  match Sys.argv.(1) with
  | "threads" -> threads ()
  | "fork" -> fork ()
  | "exec" -> exec ()
  | "overflow" -> overflow ()
  | "finalisers" -> finalisers ()
  | "signals" -> signals ()
  | "plugin" -> plugin ()
  | "raise" ->
    Printexc.record_backtrace true;
    at_exit (fun () -> Printf.printf "at exit %d\n" (busy 100));
    failwith (string_of_int (busy 100))
  | "kill" ->
    Printf.printf "%d\n%!" (busy 1000);
    Unix.kill (Unix.getpid ()) Sys.sigkill
  | _ -> exit 64
