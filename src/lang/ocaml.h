/* OCaml's compiled names: how to read them, and what they say about modules. */
#ifndef LANG_OCAML_H
#define LANG_OCAML_H

#include "base/buffer.h"

/* Appends "Stdlib.Hashtbl.replace" for the symbol "camlStdlib__hashtbl__replace_715". Any other
 * kind of symbol is appended as it is. */
void ocaml_name_from_symbol(struct buffer *out, const char *symbol);

/* Appends "Stdlib.List.iter" for the debug name "Stdlib__List.iter". */
void ocaml_name_from_path(struct buffer *out, const char *path);

/* Whether the symbol was compiled from OCaml source, as "camlShop__create_81" was. */
bool ocaml_is_compiled_symbol(const char *symbol);

/* Whether the linker made it for applying or currying functions, as it did "caml_curry2". */
bool ocaml_is_generated_symbol(const char *symbol);

/* The same as the first, but the runtime's symbols count too, such as "caml_alloc". */
bool ocaml_is_any_symbol(const char *symbol);

/* Whether it is the runtime's function that gets memory for the heap from malloc. */
bool ocaml_is_heap_allocator(const char *symbol);

/* Whether it is one of the runtime's functions that get a Bigarray's data from malloc. */
bool ocaml_is_bigarray_allocator(const char *symbol);

/* Whether it is the symbol that each module has for a role, such as "entry" in "camlShop__entry",
 * "camlShop.entry" or "camlShop$entry". */
bool ocaml_symbol_has_role(const char *symbol, const char *role);

/* Whether the symbol only marks the start or the end of a module's code. Such a label has the
 * address of a real function, and must not name it. */
bool ocaml_is_code_marker(const char *symbol);

/* Whether a compiled symbol such as "camlStdlib__list__map_233" comes from a file such as
 * "lib/list.ml". */
bool ocaml_symbol_is_from_file(const char *symbol, const char *file);

/* Whether a raw name, from a symbol or from debug information, is that of a dune executable. */
bool ocaml_is_in_dune_executable(const char *name);

bool ocaml_is_source_file(const char *file);

/* The length of "Stdlib.List" in "Stdlib.List.map.(fun)"; 0 if the name has no module. */
size_t ocaml_module_size(const char *function);

/* Appends "Shop" for "lib/shop.ml". */
void ocaml_module_from_file(struct buffer *out, const char *file);

#endif
