(* An Lwt price feed that leaks every quote, because a clone of its stream is kept for replay and never read. *)
open Lwt.Infix

type quote = { symbol : string; book : float array }

let quotes, push = Lwt_stream.create ()
let replay : quote Lwt_stream.t option ref = ref None
let best = Hashtbl.create 512

let publish n =
  let symbol = "SYM" ^ string_of_int (n mod 500) in
  push (Some { symbol; book = Array.make 16 (Random.float 100.) })

let rec produce n =
  if n = 0 then Lwt.return (push None)
  else begin
    publish n;
    (if n mod 500 = 0 then Lwt_unix.sleep 0.001 else Lwt.pause ()) >>= fun () ->
    produce (n - 1)
  end

let display q =
  Hashtbl.replace best q.symbol (Printf.sprintf "%s %.2f" q.symbol q.book.(0));
  Lwt.return_unit

let () =
  Memtrace.trace_if_requested ();
  replay := Some (Lwt_stream.clone quotes);
  Lwt_main.run (Lwt.join [ Lwt_stream.iter_s display quotes; produce 130_000 ]);
  Printf.printf "%d symbols, replay %b\n" (Hashtbl.length best) (Option.is_some !replay)
