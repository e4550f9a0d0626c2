(* Allocates, promotes and compacts as fast as it can. Whenever it is stopped, each table has the
   same size, although all of its blocks keep being replaced. *)
let slots = 20_000
let item i = (i, Bytes.create 24, [ i; i + 1 ])
let fixed = Array.init slots item
let churned = Array.init slots item

let[@inline never] work seed =
  let own = Array.init 5000 item in
  let at = ref seed in
  while true do
    for _ = 1 to 200_000 do
      at := ((!at * 1103515245) + 12345) land 0x3FFFFFFF;
      churned.(!at mod slots) <- item !at;
      own.(!at mod 5000) <- item !at
    done;
    if seed = 1 then Gc.compact ()
  done

let () =
  Truth.size "Busy.fixed" fixed;
  Truth.size "Busy.churned" churned;
  Truth.size "own" (Array.init 5000 item);
  for seed = 1 to 3 do Spawn.start (fun () -> work seed) done;
  print_endline "ready";
  (try ignore (input_char stdin) with End_of_file -> ());
  ignore (Sys.opaque_identity fixed);
  Unix._exit 0
