/* The OCaml code that is known to be public: the compiler's own, and well-known libraries. */
#ifndef LANG_KNOWN_H
#define LANG_KNOWN_H

#include <stdbool.h>

/* By the first module in a function's name. The file may be NULL. */
bool known_function(const char *function, const char *file);

/* By the file alone, for code that has no name or is written in C. */
bool known_file(const char *file);

/* Whether C, C++ or Rust code is that of a standard library or a package. Either argument may be
 * NULL. */
bool known_native_code(const char *function, const char *file);

#endif
