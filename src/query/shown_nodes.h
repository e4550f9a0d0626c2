/* Where a stack's cost lands when frames are hidden: for each node, the nearest node at or above it
 * whose frame is shown, or else the root. With `map` hidden in
 *
 *     0 root - 1 main - 2 map - 3 map - 4 f
 *
 * the nearest shown nodes are 0, 1, 1, 1, 4.
 *
 * That takes a pass over the whole tree, and one click on the page asks several questions under the
 * same filters, so an engine keeps the latest result for each side. */
#ifndef QUERY_SHOWN_NODES_H
#define QUERY_SHOWN_NODES_H

#include <pthread.h>
#include <stdatomic.h>

#include "model/tree.h"

/* What a result is made from. */
struct hiding {
    size_t side;
    unsigned tree;
    const uint8_t *hidden; /* for each frame: 1 or 0 */
    size_t frame_count;
};

struct shown_nodes {
    uint32_t *nearest;    /* for each node */
    struct hiding hiding; /* with a copy of the flags */
    atomic_int users;
};

struct shown_nodes_cache {
    pthread_mutex_t lock;
    struct shown_nodes *latest;
};

void shown_nodes_cache_init(struct shown_nodes_cache *cache);
void shown_nodes_cache_free(struct shown_nodes_cache *cache);

/* `tree` is the one that `hiding` names. Release the result, which is NULL on failure. */
struct shown_nodes *shown_nodes_acquire(struct shown_nodes_cache *cache, const struct tree *tree,
                                        struct hiding hiding, struct error *err);
void shown_nodes_release(struct shown_nodes *shown);

#endif
