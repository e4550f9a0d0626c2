(* A page renderer whose least-recently-used cache fills as it works and then stays at its limit, so it does not leak. *)
module By_age = Map.Make (Int)

let capacity = 25_000
let pages = Hashtbl.create capacity
let ages = ref By_age.empty

let render id = String.concat "\n" [ "<h1>" ^ string_of_int id ^ "</h1>"; String.make 600 'p' ]

let evict () =
  let age, id = By_age.min_binding !ages in
  ages := By_age.remove age !ages;
  Hashtbl.remove pages id

let get now id =
  let html =
    match Hashtbl.find_opt pages id with
    | Some (age, html) ->
        ages := By_age.remove age !ages;
        html
    | None -> render id
  in
  Hashtbl.replace pages id (now, html);
  ages := By_age.add now id !ages;
  if Hashtbl.length pages > capacity then evict ();
  html

let () =
  Memtrace.trace_if_requested ();
  let sent = ref 0 in
  for now = 1 to 150_000 do
    sent := !sent + String.length (get now (Random.int (1 + Random.int 120_000)))
  done;
  Printf.printf "%d bytes sent\n" !sent
