/* A term is a run of changes in one series, seen through a selection. What a query asks for is one
 * term, or in a difference the first term less the second. plan.h has examples. */
#ifndef QUERY_TERM_H
#define QUERY_TERM_H

#include "query/drilldown.h"

#define TERM_LIMIT 2

struct sums_cache;

struct term {
    const struct selection *selection;
    const struct drilldown *drilldown;
    const struct metric *metric;
    size_t first, count;          /* of the series' changes */
    const struct change *changes; /* the first of them; may be NULL if there are none */
    bool is_signed;               /* a stack's sum may be negative */
    struct sums_cache *cache; /* NULL if the series was made for this query, by a block filter */
};

#endif
