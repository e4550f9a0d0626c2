val exported : bytes ref
val shadowed : bytes ref
val second : bytes ref

module Outer : sig
  val visible : bytes ref

  module Inner : sig
    val deep : bytes ref
  end
end

val use_all : unit -> Obj.t list
