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
    int64_t old_self, old_total; /* in a difference: what those two were before */
    struct call_site call;       /* if top.has_calls: the line that has most of `value` */
    int64_t samples;  /* behind `value` (or `total`, if that is 0) in an estimate; otherwise -1 */
    bool few_samples; /* too few to trust */
    int64_t *spark;   /* `value` or `total` over the run, at top.spark_count times; or NULL */
};

/* Sums over the rows that the limit left out. */
struct rest {
    int64_t value, self, old;
};

struct top {
    struct summary summary;
    struct row *rows;
    size_t count;
    size_t available; /* rows before the limit */
    struct rest rest;
    bool has_calls; /* the rows are callers, and each may have several lines */
    size_t spark_count;
    int64_t *sparks;
};

bool query_top(struct engine *engine, const struct query *query, struct top *top,
               struct error *err);
void top_free(struct top *top);

/* Leaves out the rows from `count` on, and adds them to the rest. */
void top_cut(struct top *top, size_t count);

#endif
