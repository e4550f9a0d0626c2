(* The parent loads 80 MB and forks. The child only makes garbage, or with an argument leaks. *)
let loaded = Array.init 20_000 (fun _ -> Bytes.make 3984 'x')
let leaked = ref []

let () =
  match Unix.fork () with
  | 0 ->
    for i = 1 to 40_000 do
      ignore (Sys.opaque_identity (List.init 100 (fun j -> (i, j))));
      if Array.length Sys.argv > 1 then leaked := Bytes.make 8000 'y' :: !leaked;
      if i mod 1000 = 0 then Unix.sleepf 0.002;
      if i mod 4000 = 0 then Gc.major ()
    done;
    ignore (Sys.opaque_identity loaded)
  | pid -> ignore (Unix.waitpid [] pid)
