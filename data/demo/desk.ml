(* A help desk that serves tickets, and leaks in three ways. Its recording was made with:

     ocamlopt -g -I +unix unix.cmxa desk.ml -o desk
     profview record --every 100ms --sample-rate 1e-3 -o desk.profview -- ./desk *)

type ticket = { id : int; author : string; text : string }

module Events = struct
  let subscribers : (string -> unit) list ref = ref []
  let subscribe listener = subscribers := listener :: !subscribers
end

module Session = struct
  let table : (int, Buffer.t) Hashtbl.t = Hashtbl.create 64

  (* The table forgets the session at the logout, but its listener stays subscribed. *)
  let login id =
    let inbox = Buffer.create 4096 in
    Events.subscribe (fun news -> Buffer.add_string inbox news);
    Hashtbl.replace table id inbox

  let logout id = Hashtbl.remove table id
end

module Tickets = struct
  (* A closed ticket is taken out of neither, so taking it out of one would not free it. *)
  let by_id : (int, ticket) Hashtbl.t = Hashtbl.create 64
  let by_author : (string, ticket) Hashtbl.t = Hashtbl.create 64

  let file id =
    let author = Printf.sprintf "user%d" id in
    let ticket = { id; author; text = String.make 600 't' } in
    Hashtbl.replace by_id id ticket;
    Hashtbl.replace by_author author ticket
end

(* This one is bounded, and is no leak. *)
module Pages = struct
  let recent : string Queue.t = Queue.create ()

  let render id =
    Queue.push (String.concat "," (List.init 400 (fun i -> string_of_int (id + i)))) recent;
    if Queue.length recent > 1500 then ignore (Queue.pop recent)
end

(* The list is only an argument, so a stack holds it. *)
let rec serve id history =
  if id <= 12_000 then begin
    if id mod 4 = 0 then Session.login id;
    Tickets.file id;
    Pages.render id;
    Session.logout id;
    Unix.sleepf 0.0001;
    serve (id + 1) (Bytes.create 200 :: history)
  end

let () = serve 1 []
