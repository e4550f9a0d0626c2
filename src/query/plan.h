/* A query made ready to run. Each answer opens a plan, adds up its terms in its own way, and has
 * the plan turn those raw sums into values.
 *
 * A plan has a side for the profile, and one for the base if there is one. It finds the tick of
 * each moment, and so the runs of changes that are its terms:
 *
 *     query                            first term             less the second
 *     live bytes at 3 s                changes up to 3 s
 *     allocated bytes from 1 to 3 s    changes in 1 to 3 s
 *     live bytes from 1 to 3 s         changes up to 3 s      changes up to 1 s
 *     live bytes at 3 s, with a base   changes up to 3 s      the base's, up to 3 s
 *
 * The third could be one term too, but its answers also say what each value was before. */
#ifndef QUERY_PLAN_H
#define QUERY_PLAN_H

#include "query/engine.h"
#include "query/summary.h"
#include "query/term.h"

struct side {
    struct profile *profile;
    const struct metric *metric;
    struct selection selection;
    struct drilldown drilldown;
    int64_t from_tick, tick; /* outside a range, from_tick is -1 */
    struct window window;    /* for byte-seconds over a part of the run */
};

/* It points into itself, and must not be moved. */
struct plan {
    struct query query;
    struct engine *engine;
    const struct group_table *table;
    struct path path;
    struct side sides[SIDE_LIMIT];
    size_t side_count;
    struct term terms[TERM_LIMIT];
    size_t term_count;
    struct summary summary; /* without its totals */
};

enum plan_flag {
    PLAN_DRILLDOWN = 1, /* prepare for drilldown_next_group() */
    PLAN_NO_BASE = 2,   /* leave the base out */
};

/* Close the plan even if this fails. */
bool plan_open(struct plan *plan, struct engine *engine, const struct query *query, unsigned flags,
               struct error *err);
void plan_close(struct plan *plan);

/* For an answer in which the path plays no part, except that it says where the moment `largest`
 * is. The plan has the grouping `by`. */
bool plan_open_without_path(struct plan *plan, struct engine *engine, const struct query *query,
                            enum grouping by, struct error *err);

/* The tick at which a level of this side peaks, whatever the path, if that takes no search;
 * otherwise -1. */
int64_t plan_known_peak(const struct side *side, const struct metric *level);

/* A pass over one side's changes from the start up to its tick, whatever its patterns and path. */
struct pass plan_side_pass(const struct side *side);

/* Keeps the plan's stacks and moments, but weighs them by another metric of the same tree. */
bool plan_change_metric(struct plan *plan, const char *name, struct error *err);

/* All that one side contributes, as a single term: over a range, only the changes within it. */
struct term plan_side_term(const struct plan *plan, size_t side);

/* Term 0's raw sum less term 1's, each in its metric's unit. */
int64_t plan_value(const struct plan *plan, const int64_t raw[TERM_LIMIT]);

/* Term 1's alone; 0 outside a difference. */
int64_t plan_old_value(const struct plan *plan, const int64_t raw[TERM_LIMIT]);

/* The plan's summary, with these totals. */
struct summary plan_summary(const struct plan *plan, const int64_t raw[TERM_LIMIT]);

#endif
