/* The tree of stacks while a trace is read. Unlike a profile's, it can grow at the outer end: a
 * trace that starts inside a call learns of its callers only when it returns to them. */
#ifndef READ_MAME_PATHS_H
#define READ_MAME_PATHS_H

#include "read/mame/places.h"

/* A node without a frame, which stands for the unknown callers during one stretch of the trace. */
struct base {
    uint32_t node;
    uint32_t caller; /* the place that the stretch returned to, or NO_PLACE */
};

struct paths {
    struct tree tree; /* its frames are places */
    ARRAY(struct base) bases;
};

/* Starts a stretch, and returns its base. `caller`, unless it is NO_PLACE, goes on the outer end of
 * the stacks of the stretch before. NO_NODE on failure. */
uint32_t mame_paths_add_base(struct paths *paths, uint32_t caller, struct error *err);

/* Copies the stacks to an empty tree. Returns each node's number there, for the caller to free, or
 * NULL on failure. */
uint32_t *mame_paths_copy(const struct paths *paths, struct tree *tree, struct error *err);

void mame_paths_free(struct paths *paths);

#endif
