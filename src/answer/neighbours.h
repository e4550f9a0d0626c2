/* The callers and callees of the query's `key`, over all its stacks. */
#ifndef ANSWER_NEIGHBOURS_H
#define ANSWER_NEIGHBOURS_H

#include "query/engine.h"
#include "query/summary.h"

struct neighbour {
    const struct group *group;
    int64_t value;         /* of the stacks that have this call, once each */
    int64_t old;           /* in a difference: what `value` was before */
    struct call_site call; /* of a caller: the line through which most of that calls the group */
};

struct neighbours {
    struct summary summary;
    const struct group *group;
    int64_t self, total;
    int64_t old_self, old_total;         /* in a difference */
    struct neighbour *callers, *callees; /* the first `limit` of each, largest first */
    size_t caller_count, callee_count;
    size_t callers_available, callees_available; /* before the limit */
    int64_t callers_rest, callees_rest;          /* the sums of the values that it left out */
};

/* The path and the direction play no part, except in the moment `largest`. */
bool query_neighbours(struct engine *engine, const struct query *query,
                      struct neighbours *neighbours, struct error *err);
void neighbours_free(struct neighbours *neighbours);

#endif
