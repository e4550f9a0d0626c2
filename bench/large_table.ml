(* Fills a Hashtbl with three small blocks for each entry. Then it answers each line of its input:
   "words" with the seconds that Obj.reachable_words takes, and any other with the longest time for
   which it was held up since the line before. *)
type account = { id : int; name : string; mutable balance : int }

let table = Hashtbl.create 16

let rec serve longest =
  let before = Unix.gettimeofday () in
  let asked, _, _ = Unix.select [ Unix.stdin ] [] [] 0.001 in
  let longest = max longest (Unix.gettimeofday () -. before) in
  if asked = [] then serve longest
  else if read_line () = "words" then begin
    let start = Unix.gettimeofday () in
    ignore (Obj.reachable_words (Obj.repr table));
    Printf.printf "%f\n%!" (Unix.gettimeofday () -. start);
    serve 0.
  end
  else begin
    Printf.printf "%f\n%!" longest;
    serve 0.
  end

let () =
  for id = 1 to int_of_string Sys.argv.(1) do
    Hashtbl.add table id { id; name = String.make 20 'x'; balance = 0 }
  done;
  print_endline "ready";
  try serve 0. with End_of_file -> ()
