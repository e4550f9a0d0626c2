/* Where hidden frames lead: for each node, the nearest one at or above it whose frame is shown, or
 * the root. For src/query/ alone.
 *
 * That takes a pass over the whole tree, and one click on the page asks several questions under the
 * same filters, so an engine keeps the latest answer. */
#ifndef QUERY_VISIBLE_H
#define QUERY_VISIBLE_H

#include <stdatomic.h>

#include "query/groups.h"

struct visible {
    uint32_t *nearest;
    const struct tree *tree;
    uint8_t *hidden; /* for each frame */
    atomic_int users;
};

struct visible_store {
    pthread_mutex_t lock;
    struct visible *latest;
};

/* A frame is hidden if its head is NO_GROUP. Release the result, which is NULL on failure. */
struct visible *visible_acquire(struct visible_store *store, const struct tree *tree,
                                const uint32_t *heads, size_t frame_count, struct error *err);
void visible_release(struct visible *visible);

/* The engine's store. */
struct visible_store *engine_visible(struct engine *engine);

#endif
