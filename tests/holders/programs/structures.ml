(* One root of each kind of structure. None of them points to static data. *)
module Ints = Map.Make (Int)
module Int_set = Set.Make (Int)

type tree = Leaf | Node of tree * string * tree
type order = { id : int; owner : string; items : int array }
type state = { mutable served : int; users : (int, string) Hashtbl.t; log : Buffer.t }
type link = { mutable before : link option; mutable after : link option; load : string }

let text = Truth.text
let table = Hashtbl.create 16
let list = ref []
let array = Array.init 3000 text
let map = ref Ints.empty
let set = ref Int_set.empty
let queue = Queue.create ()
let buffer = Buffer.create 16
let callbacks = ref []
let floats = Array.make 5000 0.5
let state = { served = 0; users = Hashtbl.create 16; log = Buffer.create 16 }
let rec grow depth = if depth = 0 then Leaf else Node (grow (depth - 1), text depth, grow (depth - 1))
let tree = grow 10
let chain = ref None
let giant = Array.make 4_500_000 0

module Inner = struct
  module Deeper = struct
    let kept = List.init 900 text
  end
end

let[@inline never] subscribe i =
  let page = Bytes.create 200 in
  callbacks := (i, fun () -> Bytes.length page + i) :: !callbacks

let () =
  for i = 1 to 5000 do
    Hashtbl.replace table i { id = i; owner = text i; items = Array.make 100 i };
    if i <= 4000 then map := Ints.add i (text i) !map;
    if i <= 3500 then set := Int_set.add i !set;
    if i <= 2500 then Queue.add (text i) queue;
    if i <= 1500 then subscribe i;
    if i <= 700 then Hashtbl.replace state.users i (text i);
    Buffer.add_string buffer "password-in-the-heap";
    Buffer.add_string state.log "abc";
    let link = { before = !chain; after = None; load = text i } in
    Option.iter (fun last -> last.after <- Some link) !chain;
    chain := Some link
  done;
  for i = 1 to 300_000 do list := i :: !list done;
  Truth.size "Structures.table" table;
  Truth.size "Structures.list" list;
  Truth.size "Structures.array" array;
  Truth.size "Structures.map" map;
  Truth.size "Structures.set" set;
  Truth.size "Structures.queue" queue;
  Truth.size "Structures.buffer" buffer;
  Truth.size "Structures.callbacks" callbacks;
  Truth.size "Structures.floats" floats;
  Truth.size "Structures.state" state;
  Truth.size "Structures.tree" tree;
  Truth.size "Structures.chain" chain;
  Truth.size "Structures.giant" giant;
  Truth.size "Structures.Inner.Deeper.kept" Inner.Deeper.kept;
  Truth.wait ()
