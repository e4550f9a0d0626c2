/* Flame graphs. */
#ifndef ANSWER_FLAME_H
#define ANSWER_FLAME_H

#include "query/engine.h"
#include "query/summary.h"

struct box {
    const struct group *group; /* NULL for box 0, which is the whole selection */
    uint32_t parent, depth;    /* box 0 has depth 0 */
    int64_t value, old; /* as in a row; children add up to at most their parent's old and new */
    int64_t self;       /* the part of `value` whose stacks end here */
    bool pruned;        /* it has children that were left out */
    /* Only with a search: */
    bool matches;                 /* its own group does */
    int64_t matched, old_matched; /* the parts of `value` and `old` that are in or under a match */
};

struct flame {
    struct summary summary;
    struct box *boxes; /* in preorder, larger siblings first */
    size_t count;
    bool has_search;
};

/* The groups below the path, in the query's direction: `inverted` gives the usual flame graph.
 * It has the `limit` largest boxes (all for 0), by old plus new in a difference. */
bool query_flame(struct engine *engine, const struct query *query, struct flame *flame,
                 struct error *err);
void flame_free(struct flame *flame);

#endif
