(* A small tracer on Gc.Memprof that writes memtrace's format, version 2, without its compression.
   The callbacks only note events. [write] encodes them, and adds them up for the tests. *)

type block = { id : int; samples : int; stack : Printexc.raw_backtrace_entry array }

type event =
  | Alloc of { block : block; length : int; major : bool }
  | Promote of block
  | Collect of block

type totals = {
  mutable time : int; (* of the last event, in microseconds from the start *)
  mutable allocated : int; (* samples *)
  mutable live : int;
}

let rate = 1e-3
let now () = int_of_float (Unix.gettimeofday () *. 1e6)
let start_time = now ()

(* ---- Sampling ---- *)

let noted : (int * event) list ref = ref [] (* the newest first *)
let last_time = ref start_time
let block_count = ref 0

(* No two events share a time, so that each total has a time of its own. *)
let note event =
  last_time := max (now ()) (!last_time + 1);
  noted := (!last_time, event) :: !noted

let on_alloc major (sample : Gc.Memprof.allocation) =
  let stack = Printexc.raw_backtrace_entries sample.callstack in
  let block = { id = !block_count; samples = sample.n_samples; stack } in
  incr block_count;
  note (Alloc { block; length = sample.size; major });
  Some block

let tracker : (block, block) Gc.Memprof.tracker =
  {
    alloc_minor = on_alloc false;
    alloc_major = on_alloc true;
    promote = (fun block -> note (Promote block); Some block);
    dealloc_minor = (fun block -> note (Collect block));
    dealloc_major = (fun block -> note (Collect block));
  }

(* ---- Encoding ---- *)

let add_bytes out count value =
  for i = 0 to count - 1 do
    Buffer.add_uint8 out ((value lsr (8 * i)) land 0xFF)
  done

let add_text out text =
  Buffer.add_string out text;
  Buffer.add_char out '\000'

let add_vint out value =
  if value < 253 then Buffer.add_uint8 out value
  else (
    Buffer.add_uint8 out 254;
    add_bytes out 4 value)

let add_header out kind time = add_bytes out 4 ((kind lsl 25) lor (time land 0x1FFFFFF))

let packet ~times:(first_time, last_time) ~ids:(first_id, end_id) events =
  let out = Buffer.create 1024 in
  let size_in_bits = 8 * (66 + Buffer.length events) in
  List.iter
    (fun (count, value) -> add_bytes out count value)
    [ (4, 0xC1FC1FC1); (4, size_in_bits); (8, first_time); (8, last_time); (4, 0); (2, 2);
      (8, Unix.getpid ()); (2, 0xFFFF); (2, 0); (8, 0); (8, first_id); (8, end_id) ];
  Buffer.add_buffer out events;
  Buffer.contents out

let info_packet () =
  let out = Buffer.create 256 in
  add_header out 0 start_time;
  Buffer.add_int64_le out (Int64.bits_of_float rate);
  Buffer.add_uint8 out Sys.word_size;
  List.iter (add_text out) [ Sys.executable_name; "localhost"; "" ];
  add_bytes out 8 (Unix.getpid ());
  add_text out "";
  packet ~times:(start_time, start_time) ~ids:(0, 0) out

let add_frame out slot =
  let file, line =
    match Printexc.Slot.location slot with
    | Some place -> (place.filename, place.line_number)
    | None -> ("<unknown>", 1)
  in
  let written_out = 31 in
  add_bytes out 6 (line lor (written_out lsl 38) lor (written_out lsl 43));
  add_text out file;
  add_text out (Option.value (Printexc.Slot.name slot) ~default:"??")

let codes = Hashtbl.create 64

(* Defines the code in [locations] if it is new. *)
let code_of locations time entry =
  if not (Hashtbl.mem codes entry) then (
    let code = Hashtbl.length codes + 1 in
    let slots = Option.value (Printexc.backtrace_slots_of_raw_entry entry) ~default:[||] in
    Hashtbl.add codes entry code;
    add_header locations 1 time;
    add_bytes locations 8 code;
    Buffer.add_uint8 locations (Array.length slots);
    List.iter (add_frame locations) (List.rev (Array.to_list slots)));
  Hashtbl.find codes entry

let totals = { time = 0; allocated = 0; live = 0 }
let next_id = ref 0

let add_event ~locations out (time, event) =
  totals.time <- time - start_time;
  match event with
  | Alloc { block; length; major } ->
      add_header out 2 time;
      add_vint out length;
      add_vint out block.samples;
      Buffer.add_uint8 out (if major then 1 else 0);
      add_vint out 0;
      add_bytes out 2 (Array.length block.stack);
      List.rev (Array.to_list block.stack)
      |> List.iter (fun entry ->
             let code = code_of locations time entry in
             add_bytes out 2 ((code lsl 2) lor 3);
             add_bytes out 8 code);
      incr next_id;
      totals.allocated <- totals.allocated + block.samples;
      totals.live <- totals.live + block.samples
  | Promote block ->
      add_header out 3 time;
      add_vint out (!next_id - 1 - block.id)
  | Collect block ->
      add_header out 4 time;
      add_vint out (!next_id - 1 - block.id);
      totals.live <- totals.live - block.samples

let encode = function
  | [] -> ""
  | (first_time, _) :: _ as events ->
      let locations = Buffer.create 1024 and out = Buffer.create 8192 in
      let first_id = !next_id in
      List.iter (add_event ~locations out) events;
      let times = (first_time, start_time + totals.time) in
      packet ~times ~ids:(first_id, first_id) locations
      ^ packet ~times ~ids:(first_id, !next_id) out

(* ---- Writing ---- *)

let held_back = ref ""

let start path =
  let file = open_out_bin path in
  output_string file (info_packet ());
  flush file;
  Gc.Memprof.start ~sampling_rate:rate tracker;
  file

(* Until [stop], the file always ends inside a packet. *)
let write file =
  let events = !noted in
  noted := [];
  let bytes = !held_back ^ encode (List.rev events) in
  let size = max 0 (String.length bytes - 10) in
  output_substring file bytes 0 size;
  flush file;
  held_back := String.sub bytes size (String.length bytes - size)

let stop file =
  Gc.Memprof.stop ();
  write file;
  output_string file !held_back;
  close_out file
