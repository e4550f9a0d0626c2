(* A decoder of device events that leaks from a hundred lines, because every decoded event joins a history that is never trimmed. *)
type event = { kind : string; readings : float array }

let decode code v =
  match code with
  | 0 -> { kind = "pump.speed"; readings = Array.make 16 v }
  | 1 -> { kind = "pump.load"; readings = Array.make 23 v }
  | 2 -> { kind = "pump.temperature"; readings = Array.make 30 v }
  | 3 -> { kind = "pump.pressure"; readings = Array.make 37 v }
  | 4 -> { kind = "pump.flow"; readings = Array.make 44 v }
  | 5 -> { kind = "pump.voltage"; readings = Array.make 18 v }
  | 6 -> { kind = "pump.current"; readings = Array.make 25 v }
  | 7 -> { kind = "pump.vibration"; readings = Array.make 32 v }
  | 8 -> { kind = "pump.level"; readings = Array.make 39 v }
  | 9 -> { kind = "pump.noise"; readings = Array.make 46 v }
  | 10 -> { kind = "fan.speed"; readings = Array.make 20 v }
  | 11 -> { kind = "fan.load"; readings = Array.make 27 v }
  | 12 -> { kind = "fan.temperature"; readings = Array.make 34 v }
  | 13 -> { kind = "fan.pressure"; readings = Array.make 41 v }
  | 14 -> { kind = "fan.flow"; readings = Array.make 48 v }
  | 15 -> { kind = "fan.voltage"; readings = Array.make 22 v }
  | 16 -> { kind = "fan.current"; readings = Array.make 29 v }
  | 17 -> { kind = "fan.vibration"; readings = Array.make 36 v }
  | 18 -> { kind = "fan.level"; readings = Array.make 43 v }
  | 19 -> { kind = "fan.noise"; readings = Array.make 17 v }
  | 20 -> { kind = "valve.speed"; readings = Array.make 24 v }
  | 21 -> { kind = "valve.load"; readings = Array.make 31 v }
  | 22 -> { kind = "valve.temperature"; readings = Array.make 38 v }
  | 23 -> { kind = "valve.pressure"; readings = Array.make 45 v }
  | 24 -> { kind = "valve.flow"; readings = Array.make 19 v }
  | 25 -> { kind = "valve.voltage"; readings = Array.make 26 v }
  | 26 -> { kind = "valve.current"; readings = Array.make 33 v }
  | 27 -> { kind = "valve.vibration"; readings = Array.make 40 v }
  | 28 -> { kind = "valve.level"; readings = Array.make 47 v }
  | 29 -> { kind = "valve.noise"; readings = Array.make 21 v }
  | 30 -> { kind = "boiler.speed"; readings = Array.make 28 v }
  | 31 -> { kind = "boiler.load"; readings = Array.make 35 v }
  | 32 -> { kind = "boiler.temperature"; readings = Array.make 42 v }
  | 33 -> { kind = "boiler.pressure"; readings = Array.make 16 v }
  | 34 -> { kind = "boiler.flow"; readings = Array.make 23 v }
  | 35 -> { kind = "boiler.voltage"; readings = Array.make 30 v }
  | 36 -> { kind = "boiler.current"; readings = Array.make 37 v }
  | 37 -> { kind = "boiler.vibration"; readings = Array.make 44 v }
  | 38 -> { kind = "boiler.level"; readings = Array.make 18 v }
  | 39 -> { kind = "boiler.noise"; readings = Array.make 25 v }
  | 40 -> { kind = "chiller.speed"; readings = Array.make 32 v }
  | 41 -> { kind = "chiller.load"; readings = Array.make 39 v }
  | 42 -> { kind = "chiller.temperature"; readings = Array.make 46 v }
  | 43 -> { kind = "chiller.pressure"; readings = Array.make 20 v }
  | 44 -> { kind = "chiller.flow"; readings = Array.make 27 v }
  | 45 -> { kind = "chiller.voltage"; readings = Array.make 34 v }
  | 46 -> { kind = "chiller.current"; readings = Array.make 41 v }
  | 47 -> { kind = "chiller.vibration"; readings = Array.make 48 v }
  | 48 -> { kind = "chiller.level"; readings = Array.make 22 v }
  | 49 -> { kind = "chiller.noise"; readings = Array.make 29 v }
  | 50 -> { kind = "motor.speed"; readings = Array.make 36 v }
  | 51 -> { kind = "motor.load"; readings = Array.make 43 v }
  | 52 -> { kind = "motor.temperature"; readings = Array.make 17 v }
  | 53 -> { kind = "motor.pressure"; readings = Array.make 24 v }
  | 54 -> { kind = "motor.flow"; readings = Array.make 31 v }
  | 55 -> { kind = "motor.voltage"; readings = Array.make 38 v }
  | 56 -> { kind = "motor.current"; readings = Array.make 45 v }
  | 57 -> { kind = "motor.vibration"; readings = Array.make 19 v }
  | 58 -> { kind = "motor.level"; readings = Array.make 26 v }
  | 59 -> { kind = "motor.noise"; readings = Array.make 33 v }
  | 60 -> { kind = "filter.speed"; readings = Array.make 40 v }
  | 61 -> { kind = "filter.load"; readings = Array.make 47 v }
  | 62 -> { kind = "filter.temperature"; readings = Array.make 21 v }
  | 63 -> { kind = "filter.pressure"; readings = Array.make 28 v }
  | 64 -> { kind = "filter.flow"; readings = Array.make 35 v }
  | 65 -> { kind = "filter.voltage"; readings = Array.make 42 v }
  | 66 -> { kind = "filter.current"; readings = Array.make 16 v }
  | 67 -> { kind = "filter.vibration"; readings = Array.make 23 v }
  | 68 -> { kind = "filter.level"; readings = Array.make 30 v }
  | 69 -> { kind = "filter.noise"; readings = Array.make 37 v }
  | 70 -> { kind = "tank.speed"; readings = Array.make 44 v }
  | 71 -> { kind = "tank.load"; readings = Array.make 18 v }
  | 72 -> { kind = "tank.temperature"; readings = Array.make 25 v }
  | 73 -> { kind = "tank.pressure"; readings = Array.make 32 v }
  | 74 -> { kind = "tank.flow"; readings = Array.make 39 v }
  | 75 -> { kind = "tank.voltage"; readings = Array.make 46 v }
  | 76 -> { kind = "tank.current"; readings = Array.make 20 v }
  | 77 -> { kind = "tank.vibration"; readings = Array.make 27 v }
  | 78 -> { kind = "tank.level"; readings = Array.make 34 v }
  | 79 -> { kind = "tank.noise"; readings = Array.make 41 v }
  | 80 -> { kind = "door.speed"; readings = Array.make 48 v }
  | 81 -> { kind = "door.load"; readings = Array.make 22 v }
  | 82 -> { kind = "door.temperature"; readings = Array.make 29 v }
  | 83 -> { kind = "door.pressure"; readings = Array.make 36 v }
  | 84 -> { kind = "door.flow"; readings = Array.make 43 v }
  | 85 -> { kind = "door.voltage"; readings = Array.make 17 v }
  | 86 -> { kind = "door.current"; readings = Array.make 24 v }
  | 87 -> { kind = "door.vibration"; readings = Array.make 31 v }
  | 88 -> { kind = "door.level"; readings = Array.make 38 v }
  | 89 -> { kind = "door.noise"; readings = Array.make 45 v }
  | 90 -> { kind = "meter.speed"; readings = Array.make 19 v }
  | 91 -> { kind = "meter.load"; readings = Array.make 26 v }
  | 92 -> { kind = "meter.temperature"; readings = Array.make 33 v }
  | 93 -> { kind = "meter.pressure"; readings = Array.make 40 v }
  | 94 -> { kind = "meter.flow"; readings = Array.make 47 v }
  | 95 -> { kind = "meter.voltage"; readings = Array.make 21 v }
  | 96 -> { kind = "meter.current"; readings = Array.make 28 v }
  | 97 -> { kind = "meter.vibration"; readings = Array.make 35 v }
  | 98 -> { kind = "meter.level"; readings = Array.make 42 v }
  | 99 -> { kind = "meter.noise"; readings = Array.make 16 v }
  | _ -> invalid_arg "decode"

let history = ref []
let recent_frames = Array.make 3000 ""

let receive n =
  let frame = String.init 300 (fun i -> Char.chr ((n + i) land 127)) in
  recent_frames.(n mod Array.length recent_frames) <- frame;
  let samples = List.init 40 (fun i -> Char.code frame.[i]) in
  let event = decode (Random.int 100) (float (List.fold_left ( + ) 0 samples)) in
  history := event :: !history;
  String.length event.kind + Array.length event.readings

let () =
  Memtrace.trace_if_requested ();
  let total = ref 0 in
  for n = 1 to 200_000 do
    total := !total + receive n
  done;
  Printf.printf "%d bytes decoded\n" !total
