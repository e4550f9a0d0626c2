(* An audio pipeline that leaks, because its encoder takes only three frames for every four that arrive. *)
type frame = { sequence : int; pcm : int array }

let waiting = Queue.create ()

let capture sequence =
  let pcm = Array.init 200 (fun i -> (sequence * i) land 0xffff) in
  Queue.push { sequence; pcm } waiting

let encode frame =
  let out = Bytes.create 400 in
  Array.iteri (fun i s -> Bytes.set_uint16_le out (2 * i) s) frame.pcm;
  string_of_int frame.sequence ^ Digest.bytes out

let () =
  Memtrace.trace_if_requested ();
  let playlist = Array.make 2000 "" in
  for tick = 0 to 44_999 do
    for channel = 0 to 3 do
      capture ((4 * tick) + channel)
    done;
    for _ = 1 to 3 do
      playlist.(tick mod 2000) <- encode (Queue.pop waiting)
    done
  done;
  Printf.printf "%d segments\n" (Array.length playlist)
