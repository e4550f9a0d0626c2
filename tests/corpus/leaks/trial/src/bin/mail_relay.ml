(* A mail relay that starts to leak late, when one destination goes down and its mail is deferred but never retried. *)
type mail = { domain : int; headers : (string * string) list; body : string }

let deferred = ref []
let greylist = Array.make 20_000 ""

let accept n =
  let headers = [ ("Message-Id", string_of_int n); ("Subject", "Report") ] in
  let body = String.make (600 + Random.int 1200) 'b' in
  { domain = Random.int 3; headers; body }

let deliver ~down mail =
  if down && mail.domain = 0 then false
  else begin
    let head = List.map (fun (k, v) -> k ^ ": " ^ v) mail.headers in
    let signature = Digest.string (String.concat "\r\n" head) ^ Digest.string mail.body in
    greylist.(Hashtbl.hash signature mod Array.length greylist) <- signature;
    true
  end

let () =
  Memtrace.trace_if_requested ();
  for n = 1 to 250_000 do
    let mail = accept n in
    if not (deliver ~down:(n > 175_000) mail) then deferred := mail :: !deferred
  done;
  print_endline "relay stopped"
