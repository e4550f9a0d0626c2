(* A payment service that leaks steadily, because settled payments stay in its table of pending ones. *)
type payment = { account : string; cents : int; memo : string }

let pending : (int, payment) Hashtbl.t = Hashtbl.create 131_072
let balances = Hashtbl.create 1024

let parse line =
  match String.split_on_char '|' line with
  | [ account; cents; memo ] -> { account; cents = int_of_string cents; memo }
  | _ -> invalid_arg "parse"

let settle p =
  let old = Option.value (Hashtbl.find_opt balances p.account) ~default:0 in
  Hashtbl.replace balances p.account (old + p.cents)

let handle id line =
  let p = parse line in
  Hashtbl.add pending id p;
  settle p;
  if p.cents mod 2 = 0 then Hashtbl.remove pending id

let () =
  Memtrace.trace_if_requested ();
  for id = 1 to 220_000 do
    let memo = String.make (100 + Random.int 200) 'm' in
    let line = Printf.sprintf "acct-%d|%d|%s" (Random.int 900) (Random.int 9999) memo in
    handle id line;
    if id mod 1000 = 0 then Unix.sleepf 0.002
  done;
  Printf.printf "%d accounts\n" (Hashtbl.length balances)
