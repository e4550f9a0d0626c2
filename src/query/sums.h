/* Running sums of a term's values over the nodes. The nodes are in preorder, so the value of any
 * subtree is one subtraction:
 *
 *     node     0 (root)   1 (main)   2 (f, in main)   3 (g, in main)   4 (exit)
 *     value    0          5          20               10               1
 *     before   0          0          5                25               35          36
 *
 * The subtree of main is nodes 1 to 3, and its value is before[4] - before[1], or 35.
 *
 * Making the sums is the larger part of most queries, and most queries in a row ask about one
 * moment. So an engine keeps the latest few, and makes those of a nearby moment from them. */
#ifndef QUERY_SUMS_H
#define QUERY_SUMS_H

#include <stdatomic.h>

#include "query/term.h"

#define SUMS_KEPT 3

/* Which changes were added up. Sums that differ only in `last` can be made from each other. */
struct sums_key {
    size_t side;
    size_t metric; /* its index in that side's profile */
    int64_t after, last;
};

struct sums {
    int64_t *before; /* for each node and one more: the sum of the nodes before it */
    struct sums_key key;
    atomic_int users;
};

struct sums_cache {
    pthread_mutex_t lock;
    struct sums *latest[SUMS_KEPT]; /* the one used last comes first */
};

void sums_cache_init(struct sums_cache *cache);
void sums_cache_free(struct sums_cache *cache);

/* Of the stacks that the selection keeps. Release the result, which is NULL on failure. */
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

#endif
