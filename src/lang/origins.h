/* The OCaml source files of profiles, each with the library that it was compiled into.
 *
 * A file is named from the root of its own project, so the name alone does not tell which it is:
 * "lib/parser.ml" is a file of Angstrom, and of many programs. The first module in the names of its
 * functions does. An origin is the two together. */
#ifndef LANG_ORIGINS_H
#define LANG_ORIGINS_H

#include "model/profile.h"

struct origin {
    const char *file;   /* as the compiler was given it */
    const char *module; /* "Angstrom" for Angstrom.Parser.parse; NULL if no name says */
    const char *name;   /* what profview calls the file, after origins_tell_apart() */
    bool in_executable; /* dune compiled it as a module of an executable */
    /* These two are for the caller to set. */
    bool is_own;
    bool is_vendored; /* a library's, but kept in the user's project */
};

/* It is empty when zeroed. */
struct origins {
    ARRAY(struct origin) list;
    struct names texts;
    struct map by_texts; /* from the numbers of a file and a module to an index */
    bool has_namesakes;
};

/* Adds those of a profile that are new. */
bool origins_add(struct origins *origins, const struct profile *profile, struct error *err);

/* Names every origin. Where several share a file's name, the user's keeps it, and the others get
 * their library in front: "angstrom/lib/parser.ml". */
bool origins_tell_apart(struct origins *origins, struct error *err);

/* Gives those names to the positions of a profile that was added. */
bool origins_rename(struct origins *origins, struct profile *profile, struct error *err);

/* The origin that has this name, or NULL. */
const struct origin *origins_find(const struct origins *origins, const char *name);

void origins_free(struct origins *origins);

#endif
