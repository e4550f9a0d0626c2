/* The OCaml code that is known to be public: the compiler's own, and well-known libraries. */
#ifndef LANG_KNOWN_H
#define LANG_KNOWN_H

#include <stdbool.h>

/* By the first module in a function's name. The file may be NULL. */
bool known_function(const char *function, const char *file);

/* By the file alone, for code that has no name or is written in C. */
bool known_file(const char *file);

#endif
