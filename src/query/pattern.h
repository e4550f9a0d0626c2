/* POSIX extended patterns, tried on the places of frames. They match bytes, whatever the locale. */
#ifndef QUERY_PATTERN_H
#define QUERY_PATTERN_H

#include "model/profile.h"

/* `flags` has an item for each place. Gives `value` to those whose function, symbol or file
 * matches; a pattern with a colon before a digit is tried on "FILE:LINE" too, or if it names a
 * column, on "FILE:LINE:COLUMN". A pattern that has "0x" is tried on the addresses of nameless
 * code. A pattern that is malformed, or past a limit, is a usage error. */
bool pattern_mark(const char *pattern, const struct profile *profile, uint8_t value, uint8_t *flags,
                  struct error *err);

/* Fails as pattern_mark() would. */
bool pattern_check(const char *pattern, const struct profile *profile, struct error *err);

/* Whether it matches any place of the profile. */
bool pattern_occurs(const char *pattern, const struct profile *profile, bool *occurs,
                    struct error *err);

#endif
