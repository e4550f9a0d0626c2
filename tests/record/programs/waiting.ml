(* Holds some data until its input ends. *)
let kept = List.init 100_000 string_of_int
let () = try ignore (read_line ()) with End_of_file -> exit (List.length kept - 100_000)
