(* A route planner that builds a road graph at start-up and then answers queries without leaking. *)
module Junction = struct
  type t = int
  let compare = Int.compare
  let equal = Int.equal
  let hash = Hashtbl.hash
end

module Roads = Graph.Imperative.Digraph.Concrete (Junction)

let junctions = 100_000

let build () =
  let g = Roads.create ~size:junctions () in
  for v = 0 to junctions - 1 do
    List.iter (fun d -> Roads.add_edge g v ((v + d) mod junctions)) [ 1; 7; 300; 4001 ]
  done;
  g

let rec reachable g hops frontier =
  if hops = 0 then frontier
  else reachable g (hops - 1) (List.sort_uniq compare (List.concat_map (Roads.succ g) frontier))

let () =
  Memtrace.trace_if_requested ();
  let g = build () in
  let found = ref 0 in
  for _ = 1 to 9000 do
    found := !found + List.length (reachable g 4 [ Random.int junctions ])
  done;
  Printf.printf "%d destinations among %d\n" !found (Roads.nb_vertex g)
