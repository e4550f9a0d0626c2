/* OCaml's compiled names, made readable. */
#ifndef BASE_OCAML_NAME_H
#define BASE_OCAML_NAME_H

#include "base/buffer.h"

/* Appends "Stdlib.Hashtbl.replace" for the symbol "camlStdlib__hashtbl__replace_715". Any other
 * kind of symbol is appended as it is. */
void ocaml_name_from_symbol(struct buffer *out, const char *symbol);

/* Appends "Stdlib.List.iter" for the debug name "Stdlib__List.iter". */
void ocaml_name_from_path(struct buffer *out, const char *path);

#endif
