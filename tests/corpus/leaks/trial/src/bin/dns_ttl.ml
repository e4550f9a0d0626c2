(* A resolver whose cached answers expire after a fixed time to live, so it does not leak. *)
type answer = { expires : int; records : string list }

let ttl = 70_000
let cache = Hashtbl.create 4096

let upstream now name =
  { expires = now + ttl; records = List.init 3 (fun i -> name ^ String.make (40 + i) 'a') }

let resolve now name =
  match Hashtbl.find_opt cache name with
  | Some a when a.expires > now -> a
  | _ ->
      let a = upstream now name in
      Hashtbl.replace cache name a;
      a

let sweep now =
  Hashtbl.filter_map_inplace (fun _ a -> if a.expires > now then Some a else None) cache

let () =
  Memtrace.trace_if_requested ();
  let sent = ref 0 in
  for now = 1 to 320_000 do
    let name = Printf.sprintf "host%d.example" (Random.int 500_000) in
    sent := !sent + String.length (String.concat ";" (resolve now name).records);
    if now mod 10_000 = 0 then sweep now
  done;
  Printf.printf "%d bytes sent\n" !sent
