/* Questions about code whose language is not known. Each tells the language by the names. */
#ifndef LANG_LANG_H
#define LANG_LANG_H

#include "base/buffer.h"

/* Appends the name that a programmer knows a symbol by. */
void lang_readable_name(struct buffer *out, const char *symbol);

/* Appends the module of a function, or nothing if that is unknown. OCaml code goes by the modules
 * in its name, and other code by its file. Either argument may be NULL. */
void lang_module(struct buffer *out, const char *function, const char *file);

#endif
