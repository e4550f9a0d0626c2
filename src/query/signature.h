/* The parts of a C++ function's signature, as __PRETTY_FUNCTION__ gives it. */
#ifndef QUERY_SIGNATURE_H
#define QUERY_SIGNATURE_H

#include <stddef.h>

/* Offsets into "void Snap::find(int) const [with T = int]". */
struct signature {
    size_t name;       /* of "Snap::find" */
    size_t parameters; /* of "(int)" */
};

/* Text that is not a signature is all name. */
struct signature signature_split(const char *text);

#endif
