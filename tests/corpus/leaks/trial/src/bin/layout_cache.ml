(* A text editor that keeps layouts in an Ephemeron table, where they die with their paragraphs, so it does not leak. *)
type paragraph = { id : int; text : string }

module Layouts = Ephemeron.K1.Make (struct
  type t = paragraph
  let equal = ( == )
  let hash p = p.id
end)

let layouts = Layouts.create 1024

let layout p =
  match Layouts.find_opt layouts p with
  | Some widths -> widths
  | None ->
      let widths = Array.init 64 (fun i -> Char.code p.text.[i] mod 11) in
      Layouts.add layouts p widths;
      widths

let () =
  Memtrace.trace_if_requested ();
  let document = Array.init 10_000 (fun id -> { id; text = String.make 160 ' ' }) in
  let width = ref 0 in
  for id = 10_000 to 360_000 do
    let at = Random.int (Array.length document) in
    document.(at) <- { id; text = String.sub document.(at).text 1 159 ^ "x" };
    width := !width + (layout document.(at)).(0)
  done;
  Printf.printf "width %d\n" !width
