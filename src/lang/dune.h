/* What a dune project's build files say about one source file. Only the `dune` files on the way to
 * that file are read, so the size of the project does not matter. */
#ifndef LANG_DUNE_H
#define LANG_DUNE_H

#include <stdbool.h>

enum dune_claim {
    DUNE_SILENT,     /* no stanza that profview understands covers the file's folder */
    DUNE_OTHER_CODE, /* the folder is built, but not into that module */
    DUNE_VENDORED,   /* the project keeps it as someone else's code */
    DUNE_MODULE,     /* a module of an executable, or of a library that is not wrapped */
    DUNE_LIBRARY,    /* a file of the wrapped library of that name */
};

/* Whether the folder has a dune-project or a dune-workspace. */
bool dune_is_root(const char *folder);

/* Whether the project builds `file` into code whose names start with `module`. The file is named
 * from the root, as "lib/parser.ml" is. The module is "Shop" for "Shop.Parser.parse", or NULL if
 * the profile does not say. */
enum dune_claim dune_claim(const char *root, const char *file, const char *module);

#endif
