(* A thread in each of some system calls that fail with EINTR if a debugger stops the process. *)
external sleep_in : int -> int -> bool = "sleep_in"

let data = List.init 100_000 Truth.text

let () =
  let input, output = Unix.pipe () in
  let disturbed = ref [] in
  let sleep call =
    if not (sleep_in call (Obj.magic input)) then disturbed := string_of_int call :: !disturbed
  in
  let threads = List.init 5 (Thread.create sleep) in
  Truth.size "Sleepers.data" data;
  Unix.sleepf 0.05;
  Truth.wait ();
  Unix.close output;
  List.iteri (fun call thread -> if call < 2 then Thread.join thread) threads;
  print_string ("disturbed: " ^ String.concat " " !disturbed)
