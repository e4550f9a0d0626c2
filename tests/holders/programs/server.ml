(* Obeys one command on each line of its input, and answers with the size of its table. *)
let sessions : (int, bytes) Hashtbl.t = Hashtbl.create 16
let recent = Array.make 1000 Bytes.empty

let[@inline never] login () =
  let session = Bytes.create 1000 in
  Hashtbl.replace sessions (Hashtbl.length sessions) session

let[@inline never] render i = recent.(i mod 1000) <- Bytes.create 3000

let[@inline never] on_stack count wait =
  let history = List.init count (fun _ -> Bytes.create 1000) in
  wait ();
  ignore (Sys.opaque_identity history)

let answer () = Printf.printf "%d\n%!" (8 * Obj.reachable_words (Obj.repr sessions))

let spin () =
  answer ();
  while true do
    for i = 1 to 1000 do render i done
  done

(* This moves the stack, in OCaml 5. *)
let rec recurse depth = if depth = 0 then 0 else 1 + recurse (depth - 1)

let obey command count =
  match command with
  | "login" -> for i = 1 to count do login (); render i done
  | "render" -> for i = 1 to count do render i done
  | "spin" -> on_stack count spin
  | "block" -> on_stack count (fun () -> answer (); ignore (input_line stdin))
  | "handle" ->
      let leave _ = Hashtbl.reset sessions; print_endline "handled"; exit 7 in
      List.iter (fun signal -> Sys.set_signal signal (Signal_handle leave)) Sys.[ sigint; sigterm ]
  | "recurse-at-exit" -> at_exit (fun () -> ignore (recurse count))
  | "lazy" -> Gc.set { (Gc.get ()) with space_overhead = 1_000_000 }
  | _ -> invalid_arg command

let () =
  Printf.printf "%d\n%!" (Unix.getpid ());
  try
    while true do
      Scanf.sscanf (input_line stdin) "%s %d" obey;
      answer ()
    done
  with End_of_file -> ()
