(* An importer of CSV invoices that leaks rows allocated inside the Csv library, because it keeps each one with a warning for ever. *)
let warned : string list list ref = ref []

let upload n =
  let b = Buffer.create 4096 in
  for row = 1 to 20 do
    Printf.bprintf b "%d-%d,\"%s\",%d,%s\n" n row
      (String.make (60 + Random.int 120) 'd')
      (Random.int 500)
      (if Random.int 3 = 0 then "" else "EUR")
  done;
  Buffer.contents b

let check total row =
  match row with
  | [ _; _; amount; "EUR" ] -> total + int_of_string amount
  | _ ->
      warned := row :: !warned;
      total

let import text =
  let rows = Csv.input_all (Csv.of_string text) in
  let total = List.fold_left check 0 rows in
  (List.length rows, total)

let () =
  Memtrace.trace_if_requested ();
  let totals = Array.make 12 0 in
  for n = 1 to 11_000 do
    let _, total = import (upload n) in
    totals.(n mod 12) <- totals.(n mod 12) + total
  done;
  Printf.printf "January: %d\n" totals.(0)
