/* The callers and callees of the query's `key`, over all its stacks. */
#ifndef ANSWER_NEIGHBOURS_H
#define ANSWER_NEIGHBOURS_H

#include "query/engine.h"
#include "query/summary.h"

struct neighbour {
    const struct group *group;
    int64_t value; /* of the stacks that have this call, once each */
};

struct neighbours {
    struct summary summary;
    const struct group *group;
    int64_t self, total;
    struct neighbour *callers, *callees; /* the first `limit` of each, largest first */
    size_t caller_count, callee_count;
};

/* The path and the direction play no part. */
bool query_neighbours(struct engine *engine, const struct query *query,
                      struct neighbours *neighbours, struct error *err);
void neighbours_free(struct neighbours *neighbours);

#endif
