/* C++ names: mangled symbols, and signatures as __PRETTY_FUNCTION__ gives them. */
#ifndef LANG_CPP_H
#define LANG_CPP_H

#include "base/buffer.h"

/* Appends "Snap::find" for "_ZN4Snap4findEi". Rust's symbols are mangled in the same way. False for
 * any other symbol, and in a build without libbfd. */
bool cpp_demangle(struct buffer *out, const char *symbol);

/* Offsets into "void Snap::find(int) const [with T = int]". */
struct signature {
    size_t name;       /* of "Snap::find" */
    size_t parameters; /* of "(int)" */
};

/* Text that is not a signature is all name. */
struct signature cpp_split_signature(const char *text);

#endif
