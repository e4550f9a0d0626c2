/* Running sums of a term's values over the nodes, so that any subtree's value is one subtraction.
 * For src/query/ alone.
 *
 * Making them is the larger part of most queries, and most queries in a row ask about one moment.
 * So an engine keeps the latest few, and makes those of a nearby moment from them. */
#ifndef QUERY_SUMS_H
#define QUERY_SUMS_H

#include <stdatomic.h>

#include "query/selection.h"

#define SUMS_KEPT 3

/* What is asked for is one term, or in a difference the first term less the second. */
struct term {
    const struct selection *selection;
    const struct metric *metric;
    const struct change *changes; /* a run of one series */
    size_t count;
    bool is_signed;           /* a stack's sum may be negative */
    struct sums_store *store; /* NULL if the series does not outlive the query */
};

struct sums {
    int64_t *before;              /* for each node and one more: the sum of the stacks before it */
    const struct change *changes; /* of which they were made */
    size_t count;
    atomic_int users;
};

struct sums_store {
    pthread_mutex_t lock;
    struct sums *latest[SUMS_KEPT]; /* the one used last comes first */
};

/* Of the stacks that pass the patterns. Release the result, which is NULL on failure. */
struct sums *sums_acquire(const struct term *term, struct error *err);
void sums_release(struct sums *sums);

static inline int64_t sums_own(const struct sums *sums, uint32_t node)
{
    return sums->before[node + 1] - sums->before[node];
}

static inline int64_t sums_subtree(const struct sums *sums, const struct selection *selection,
                                   uint32_t node)
{
    return sums->before[selection->ends[node]] - sums->before[node];
}

/* Not summed up: for each node and one more, the term's value whatever the patterns. For the caller
 * to free; NULL on failure. */
int64_t *term_values(const struct term *term, struct error *err);

/* The engine's store. */
struct sums_store *engine_sums(struct engine *engine);

#endif
