(* A request filter that leaks in a few batches, because each reload leaves the old rule set in a listener's closure. *)
type rule = { prefix : string; weights : int array }

let listeners : (unit -> int) list ref = ref []

let compile version i =
  let prefix = Printf.sprintf "/v%d/area/%d" version i in
  { prefix; weights = Array.make 40 (i mod 7) }

let reload version =
  let rules = Array.init 40_000 (compile version) in
  listeners := (fun () -> Array.length rules) :: !listeners;
  rules

let score rules n =
  let rule = rules.(n mod Array.length rules) in
  let parts = String.split_on_char '/' (rule.prefix ^ "/item/" ^ string_of_int n) in
  List.fold_left ( + ) rule.weights.(0) (List.map String.length parts)

let () =
  Memtrace.trace_if_requested ();
  let total = ref 0 in
  for version = 1 to 5 do
    let rules = reload version in
    for n = 1 to 130_000 do
      total := !total + score rules n;
      if n mod 2000 = 0 then Unix.sleepf 0.002
    done
  done;
  Printf.printf "score %d\n" !total
