/* What keeps growing. docs/leaks.md has the method and its limits. */
#ifndef ANALYSIS_LEAKS_H
#define ANALYSIS_LEAKS_H

#include "analysis/undecided.h"
#include "answer/stacks.h"

struct suspect {
    const struct group *group; /* by line, under --user-code: its key is a path in such a query */
    int64_t growth_bytes;
    double bytes_per_second;   /* 0 if no time passed */
    double from_time, to_time; /* the stretch over which it grew */
    int64_t *spark;            /* live bytes over the whole run */
    size_t spark_count;
    struct stack_entry *stack; /* the one that grew most: innermost first, nothing hidden */
    size_t depth;
};

struct leaks {
    struct suspect *suspects; /* worst first */
    size_t count;
    size_t available;     /* suspects before the limit */
    int64_t growth_bytes; /* of all those */
    enum undecided undecided;
};

/* Takes the query's filters, range and limit. A profile without live bytes is refused. */
bool query_leaks(struct engine *engine, const struct query *query, struct leaks *leaks,
                 struct error *err);
void leaks_free(struct leaks *leaks);

#endif
