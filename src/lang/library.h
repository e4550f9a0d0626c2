/* Which code is not the user's own, for --user-code. */
#ifndef LANG_LIBRARY_H
#define LANG_LIBRARY_H

#include "model/profile.h"

/* Sets to 1 the flag of each place in OCaml's runtime, its standard library or a
 * common library, or in code that has neither name nor position. */
bool library_mark(const struct profile *profile, uint8_t *flags, struct error *err);

#endif
