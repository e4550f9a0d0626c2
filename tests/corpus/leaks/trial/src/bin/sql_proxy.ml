(* A database proxy that leaks through a debugging Buffer, which it adds every statement to and never clears. *)
let transcript = Buffer.create 4096
let plans = Hashtbl.create 512

let record statement =
  Buffer.add_string transcript statement;
  Buffer.add_char transcript '\n'

let plan statement =
  let words = String.split_on_char ' ' statement in
  let table = List.nth words 3 in
  if not (Hashtbl.mem plans table) then
    Hashtbl.add plans table (List.map String.lowercase_ascii words);
  List.length (Hashtbl.find plans table)

let () =
  Memtrace.trace_if_requested ();
  let cost = ref 0 in
  for n = 1 to 200_000 do
    let statement =
      Printf.sprintf "SELECT id,name,total FROM orders_%d WHERE customer=%d AND note='%s'"
        (n mod 400) (Random.int 100_000) (String.make 70 'n')
    in
    record statement;
    cost := !cost + plan statement;
    if n mod 1000 = 0 then Unix.sleepf 0.002
  done;
  Printf.printf "cost %d\n" !cost
