(* An interpreter that leaks steadily, because an assignment shadows the old binding instead of replacing it. *)
type expr = Var of string | Fill of float | Add of expr * expr | Scale of float * expr

let width = 100

let rec eval env = function
  | Var name -> List.assoc name env
  | Fill x -> Array.make width x
  | Scale (k, e) ->
      let v = Array.copy (eval env e) in
      for i = 0 to width - 1 do v.(i) <- k *. v.(i) done;
      v
  | Add (a, b) ->
      let sum = Array.copy (eval env a) and v = eval env b in
      for i = 0 to width - 1 do sum.(i) <- sum.(i) +. v.(i) done;
      sum

let assign env name e =
  let value = eval env e in
  (name, value) :: env

let () =
  Memtrace.trace_if_requested ();
  let env = ref [ ("x", Array.make width 1.) ] in
  for line = 1 to 150_000 do
    let e = Add (Scale (0.5, Var "x"), Fill (float line)) in
    env := assign !env "x" e;
    if line mod 1000 = 0 then Unix.sleepf 0.002
  done;
  Printf.printf "x = %g\n" (List.assoc "x" !env).(0)
