(* A plant monitor that leaks in bursts, because the waveforms it captures during each alarm are never discarded. *)
let captures : (int * float array) Queue.t = Queue.create ()

let waveform tick =
  Array.init 120 (fun i -> sin (float (tick + i) /. 9.))

let rms samples =
  let sum = ref 0. in
  for i = 0 to Array.length samples - 1 do
    sum := !sum +. (samples.(i) *. samples.(i))
  done;
  sqrt (!sum /. float (Array.length samples))

let () =
  Memtrace.trace_if_requested ();
  let trend = ref [] and alarm_until = ref 0 and next_alarm = ref 6000 in
  for tick = 1 to 130_000 do
    let samples = waveform tick in
    trend := rms samples :: !trend;
    if tick mod 20_000 = 0 then trend := [ List.fold_left max 0. !trend ];
    if tick = !next_alarm then begin
      alarm_until := tick + 1500 + Random.int 1500;
      next_alarm := tick + 8000 + Random.int 6000
    end;
    if tick < !alarm_until then Queue.push (tick, samples) captures
  done;
  Printf.printf "%d points in the trend\n" (List.length !trend)
