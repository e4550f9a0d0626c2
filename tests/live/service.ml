(* A service that leaks, traced into the file that it is given. It works until its standard input
   is closed, and prints its totals after each round. *)

let history = ref []
let[@inline never] remember round = history := Array.make 100 round :: !history
let[@inline never] answer round = List.length (List.init 200 (fun i -> i + round))

let print_totals () =
  let { Tracer.time; allocated; live } = Tracer.totals in
  Printf.printf "%d %d %d\n%!" time allocated live

let is_told_to_stop () =
  let readable, _, _ = Unix.select [ Unix.stdin ] [] [] 0.02 in
  readable <> []

let () =
  let file = Tracer.start Sys.argv.(1) in
  while not (is_told_to_stop ()) do
    for round = 1 to 100 do
      remember round;
      ignore (Sys.opaque_identity (answer round))
    done;
    Tracer.write file;
    print_totals ()
  done;
  Tracer.stop file;
  print_totals ()
