/* A query made ready to run: its selections, its series and its moments. For src/query/ alone. */
#ifndef QUERY_PLAN_H
#define QUERY_PLAN_H

#include "query/sums.h"

#define TERM_LIMIT 2

struct side {
    struct selection selection;
    const struct metric *metric;
    const struct series *series; /* the metric's own, or `derived` */
    struct series derived;       /* under a block filter */
    int64_t from_tick, tick;     /* outside a range, from_tick is -1 */
};

/* It points into itself, and must not be moved. */
struct plan {
    struct query query;
    const struct group_table *table;
    struct sums_store *store;
    struct path path;
    struct side sides[SIDE_LIMIT];
    size_t side_count;
    struct term terms[TERM_LIMIT];
    size_t term_count;
    struct summary summary; /* without its totals */
};

enum plan_flag {
    PLAN_ROWS = 1,    /* prepare for selection_row() */
    PLAN_NO_BASE = 2, /* leave the base out */
};

/* Close the plan even if this fails. */
bool plan_open(struct plan *plan, struct engine *engine, const struct query *query, unsigned flags,
               struct error *err);
void plan_close(struct plan *plan);

/* The tick at which a level peaks, whatever the path, if that takes no search; otherwise -1. */
int64_t plan_known_peak(const struct selection *selection, const struct metric *level);

/* Keeps the plan's stacks and moments, but weighs them by another metric of the same tree. */
bool plan_change_metric(struct plan *plan, const char *name, struct error *err);

/* Term 0's raw sum less term 1's, each in its metric's unit. */
int64_t plan_value(const struct plan *plan, const int64_t raw[TERM_LIMIT]);

/* Term 1's alone; 0 outside a difference. */
int64_t plan_old_value(const struct plan *plan, const int64_t raw[TERM_LIMIT]);

/* The plan's summary, with these totals. */
struct summary plan_summary(const struct plan *plan, const int64_t raw[TERM_LIMIT]);

#endif
