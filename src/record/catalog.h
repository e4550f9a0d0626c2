/* The named frames and the stacks of one program. A forked child shares its parent's catalog, since
 * it inherits blocks that have those stacks. */
#ifndef RECORD_CATALOG_H
#define RECORD_CATALOG_H

#include "base/buffer.h"
#include "model/profile.h"
#include "record/code_files.h"

/* Every catalog starts with these. */
enum {
    FRAME_OF_UNKNOWN_CODE,
    FRAME_OF_CUT,
};

struct catalog {
    /* Only its names, frames, main tree and warnings are used. The last tell of files that could
     * not be read. */
    struct profile *store;
    bool runs_ocaml;
    bool has_hidden_runtime; /* OCaml's runtime was met in a program that does not export it */

    size_t holders;
    struct code_files *files;
    const char *executable;
    const char *directory; /* source files under it are named from there */
    struct map by_message; /* from the hash of a description to its frame */
    ARRAY(struct position) positions;
    struct buffer text;
};

/* The files and the directory must outlive it. It has one holder. NULL on failure. */
struct catalog *catalog_new(struct code_files *files, const char *executable, const char *directory,
                            struct error *err);
struct catalog *catalog_hold(struct catalog *catalog);
void catalog_release(struct catalog *catalog);

/* The frame that the rest of a MESSAGE_FRAME from a process describes. NO_FRAME on failure. */
uint32_t catalog_add_frame(struct catalog *catalog, pid_t pid, struct message *message,
                           struct error *err);

#endif
