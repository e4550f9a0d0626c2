/* A term is a run of changes of one metric, seen through a selection. What a query asks for is one
 * term, or in a difference the first term less the second. plan.h has examples. */
#ifndef QUERY_TERM_H
#define QUERY_TERM_H

#include "model/pass.h"
#include "query/drilldown.h"

#define TERM_LIMIT 2

struct sums_cache;

struct term {
    const struct selection *selection;
    const struct drilldown *drilldown;
    const struct metric *metric;
    int64_t after, last; /* its changes are after the one tick, up to and including the other */
    bool is_signed;      /* a stack's sum may be negative */
    struct window window;
    struct sums_cache *cache; /* NULL under a block filter, or in a window */
};

/* A pass over the term's changes, under its block filter but not its patterns. */
static inline struct pass term_pass(const struct term *term)
{
    return (struct pass){
        .profile = term->selection->profile,
        .metric = term->metric,
        .filter = &term->selection->query->blocks,
        .after = term->after,
        .last = term->last,
        .window = term->window,
    };
}

#endif
