(* Tells the test what the runtime itself says, and then waits for it. *)

let text i = String.make (8 + (i mod 40)) 'x'
let size name value = Printf.printf "%s=%d\n" name (8 * Obj.reachable_words (Obj.repr value))

let wait () =
  Gc.full_major ();
  Gc.full_major ();
  let live = (Gc.stat ()).live_words in
  print_string "live=";
  print_int (8 * live);
  print_string "\nready\n";
  flush stdout;
  try ignore (input_char stdin) with End_of_file -> ()
