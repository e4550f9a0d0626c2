let kept = Array.init 2000 (fun _ -> Bytes.create 4000)
let () = Printf.printf "the plugin has %d\n" (Array.length kept)
