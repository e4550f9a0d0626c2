/* What keeps memory alive at one heap snapshot, as a tree. */
#ifndef ANSWER_HOLDERS_H
#define ANSWER_HOLDERS_H

#include "answer/heap_snapshots.h"
#include "query/engine.h"
#include "query/summary.h"

/* A line that allocated some of what a holder has. The amount is an estimate from samples. */
struct holder_origin {
    const struct group *group;
    int64_t bytes;
};

struct holder_row {
    const struct group *group; /* by site */
    int64_t bytes, blocks;     /* with all below it */
    int64_t elements;
    uint32_t node;
    uint32_t depth; /* 0 for a root */

    /* Those that the limit leaves out are counted in `more`. */
    size_t first_child, child_count, more_children;
    int64_t more_bytes;
    size_t first_origin, origin_count, more_origins;
};

struct holders {
    struct summary summary;
    struct heap_snapshot snapshot;          /* the latest at the query's moment */
    size_t snapshot_number, snapshot_count; /* the first counts from 1 */
    int64_t outside_bytes;                  /* of Bigarrays, whatever the filters */
    bool has_origins;                       /* the profile has sampled blocks */

    /* The first row stands for all, and its children are the roots. Siblings lie side by side,
     * largest first. */
    ARRAY(struct holder_row) rows;
    ARRAY(struct holder_origin) origins;
};

/* Takes the query's moment or range, its limit, and the patterns that choose holders or the user's
 * code. Over a range, the amounts are changes. */
bool query_holders(struct engine *engine, const struct query *query, struct holders *holders,
                   struct error *err);
void holders_free(struct holders *holders);

#endif
