/* C's symbols. */
#ifndef LANG_C_H
#define LANG_C_H

#include <stddef.h>

/* The length of "parse" in "parse.constprop.0": gcc gives such a suffix to a copy or a part of a
 * function. For any other symbol, its whole length. */
size_t c_function_name_size(const char *symbol);

#endif
