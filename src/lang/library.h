/* Which code is not the user's own, for --user-code. */
#ifndef LANG_LIBRARY_H
#define LANG_LIBRARY_H

#include "model/profile.h"

/* A --mine or a --library that holds for every query. */
struct code_rule {
    const char *pattern;
    bool is_mine;
};

/* What is known of the user's code from outside the profile. It is empty when zeroed. */
struct user_code {
    struct names own_files;
    bool lists_all_files;          /* as a dune project does: other OCaml files are libraries' */
    ARRAY(struct code_rule) rules; /* a later one overrules an earlier one */
};

/* Sets to 1 the flag of each place in a library, in OCaml's runtime, or in code that has neither
 * name nor position. The rules are left to the caller, which can match patterns. */
bool library_mark(const struct profile *profile, const struct user_code *user_code, uint8_t *flags,
                  struct error *err);

#endif
