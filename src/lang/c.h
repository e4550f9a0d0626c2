/* C's symbols. */
#ifndef LANG_C_H
#define LANG_C_H

#include <stddef.h>

/* The length of "parse" in "parse.constprop.0" or "parse.llvm.81": compilers give such suffixes to
 * a copy or a part of a function, in C++ and Rust too. A library's version is left out as well. For
 * any other symbol, its whole length. */
size_t c_function_name_size(const char *symbol);

#endif
