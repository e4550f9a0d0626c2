/* Names and source positions for a profile's addresses, from executables or symbol lists. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "model/profile.h"

/* Names the frames of a finished profile from these files. A file that cannot be read is an error.
 * One that is stripped, or is not the profiled program, adds a warning to the profile and names
 * nothing. */
bool symbols_apply(struct profile *profile, const char *const *paths, size_t count,
                   struct error *err);

/* Fails as symbols_apply() would on a file that cannot be read, before there is a profile. */
bool symbols_check(const char *const *paths, size_t count, struct error *err);

#endif
