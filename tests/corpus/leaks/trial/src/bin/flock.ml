(* A particle simulation that replaces its whole state at every step, which is plain churn and no leak. *)
type particle = { x : float; y : float; vx : float; vy : float }

let spawn _ = { x = Random.float 1.; y = Random.float 1.; vx = 0.; vy = 0. }

let centre particles =
  let sx, sy = List.fold_left (fun (sx, sy) p -> (sx +. p.x, sy +. p.y)) (0., 0.) particles in
  let n = float (List.length particles) in
  (sx /. n, sy /. n)

let step particles =
  let cx, cy = centre particles in
  let move p =
    let vx = p.vx +. (0.01 *. (cx -. p.x)) and vy = p.vy +. (0.01 *. (cy -. p.y)) in
    { x = p.x +. vx; y = p.y +. vy; vx; vy }
  in
  List.rev_map move particles

let () =
  Memtrace.trace_if_requested ();
  let particles = ref (List.init 30_000 spawn) in
  for _ = 1 to 110 do
    particles := step !particles;
    Unix.sleepf 0.002
  done;
  Printf.printf "centre at %.3f\n" (fst (centre !particles))
