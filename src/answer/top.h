/* The ranked table. */
#ifndef ANSWER_TOP_H
#define ANSWER_TOP_H

#include "query/engine.h"
#include "query/summary.h"

struct row {
    const struct group *group;
    /* Of the stacks whose next group, after the path, is this one. Over all rows it adds up to the
     * total, and it is the total of the table that drilling into the row gives. */
    int64_t value;
    int64_t old; /* in a difference: what `value` was before, so that it is now old + value */
    /* With no path and not inverted: `self` is `value`, and `total` counts every stack that has the
     * group anywhere, once; such a table also has rows whose `value` is 0. Among callers, both are
     * `value`. Inverted: `total` is `value`, and `self` the stacks that end here. */
    int64_t self, total;
    int64_t samples;  /* behind `value` (or `total`, if that is 0) in an estimate; otherwise -1 */
    bool few_samples; /* too few to trust */
    int64_t *spark;   /* `value` over the whole run, at top.spark_count times; or NULL */
};

struct top {
    struct summary summary;
    struct row *rows;
    size_t count;
    size_t available; /* rows before the limit */
    size_t spark_count;
    int64_t *sparks;
};

bool query_top(struct engine *engine, const struct query *query, struct top *top,
               struct error *err);
void top_free(struct top *top);

#endif
