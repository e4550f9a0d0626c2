/* POSIX extended patterns, tried on the places of frames. They match bytes, whatever the locale. */
#ifndef QUERY_PATTERN_H
#define QUERY_PATTERN_H

#include "model/profile.h"

/* Sets to 1 the flag of each place (see groups.h) whose function, symbol or file matches. A pattern
 * that is malformed, or would take too long, is a usage error. */
bool pattern_mark(const char *pattern, const struct profile *profile, uint8_t *flags,
                  struct error *err);

#endif
