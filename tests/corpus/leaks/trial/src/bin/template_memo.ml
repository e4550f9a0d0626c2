(* A mailer that memoises a fixed set of templates on first use and never evicts them, which levels off and is not a leak. *)
let languages = 30
let templates = 400

let compile id =
  List.init 10 (fun part -> String.make (100 + ((id + part) mod 60)) 't')

let expand parts name =
  let out = Buffer.create 1600 in
  List.iter
    (fun part ->
      Buffer.add_string out part;
      Buffer.add_string out name)
    parts;
  Buffer.length out

let () =
  Memtrace.trace_if_requested ();
  let compiled = Array.init (languages * templates) (fun id -> lazy (compile id)) in
  let outbox = ref [] in
  for n = 1 to 160_000 do
    let parts = Lazy.force compiled.(Random.int (Array.length compiled)) in
    let name = "u" ^ string_of_int n in
    outbox := (name, expand parts name) :: !outbox;
    if n mod 3000 = 0 then begin
      outbox := [];
      Unix.sleepf 0.01
    end
  done;
  Printf.printf "%d unsent\n" (List.length !outbox)
