/* The query engine: every number that any front end shows comes from these functions.
 *
 * A query selects stacks (filters and path), weighs them (metric and moment), and names their
 * frames (grouping). Results are in the metric's unit. They point into the engine and the profile,
 * which must outlive them. Any number of threads may query one engine. A function that fails
 * leaves nothing to free. */
#ifndef QUERY_ENGINE_H
#define QUERY_ENGINE_H

#include "base/buffer.h"
#include "model/profile.h"
#include "query/query.h"

struct engine;

/* With a base, values are the profile's less the base's. It borrows both. */
struct engine *engine_new(struct profile *profile, struct profile *base, struct error *err);
void engine_free(struct engine *engine);

struct profile *engine_profile(const struct engine *engine);
struct profile *engine_base(const struct engine *engine);

/* The metric that a query asks for, or the default. NULL if the profile lacks it. */
const struct metric *engine_metric(const struct engine *engine, const struct query *query,
                                   struct error *err);

/* ---- Groups ---- */

#define KEY_UNKNOWN "?" /* frames that lack what the grouping goes by */
#define KEY_END "."     /* stacks that have no further frame */
#define KEY_OTHER "*"   /* all the layers that are not shown */

#define NO_STACK_LABEL "(no frames left)" /* the name of KEY_END */

/* The frames that count as one row, layer or box. Within one engine and grouping, equal groups are
 * the same pointer. */
struct group {
    const char *key;                  /* stable, and printable UTF-8 */
    const char *name;                 /* never NULL; like the two below, it is any bytes */
    const char *function, *file;      /* NULL if unknown, or not the same throughout the group */
    int32_t line;                     /* 0 if unknown; for a function, the first that it has */
    int32_t first_column, end_column; /* of a site; otherwise NO_COLUMN */
};

/* Appends a pattern for --focus, --ignore or --hide that matches this group's function, or failing
 * that its file. False when it has neither. */
bool group_pattern(const struct group *group, struct buffer *out);

/* The group that has this key under the query's grouping. NULL if there is none. */
const struct group *engine_group(struct engine *engine, const struct query *query, const char *key,
                                 struct error *err);

/* ---- What every result says about itself ---- */

struct summary {
    const struct metric *metric;
    int64_t tick; /* the moment, or the end of the range; -1 is before the first tick */
    double time;
    bool is_range;
    int64_t from_tick;
    double from_time;
    /* Whether values are `new` less `old`, and so may be negative: with a base, or over a range of
     * a level. Otherwise every `old` is 0. */
    bool is_difference;
    int64_t total, old_total; /* of the selected stacks; `total` is the difference, if it is one */
};

/* ---- The ranked table (top.c) ---- */

#define FEW_SAMPLES 25 /* fewer give a standard error above 20% */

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

/* ---- Values over time (chart.c) ---- */

struct layer {
    const struct group *group;
    int64_t *values; /* one for each time */
};

struct chart {
    const struct metric *metric;
    size_t count;
    double *times;
    int64_t *ticks;  /* for MOMENT_TICK */
    int64_t *totals; /* the sum of the layers */
    size_t peak;     /* the index of the first highest total: exact, whatever the number of times */
    struct layer *layers; /* by their highest value, largest first; KEY_OTHER last, if needed */
    size_t layer_count;
    int64_t *values; /* behind the layers */
};

/* The rows' `value` over time, for the first `limit` groups. `from` and `to` choose the stretch of
 * time, and do not subtract; nor does a base. Times are the profile's snapshots, or for a stretch
 * or a given number of `points`, ticks at even steps. A whole-run metric gives no times. */
bool query_chart(struct engine *engine, const struct query *query, struct chart *chart,
                 struct error *err);
void chart_free(struct chart *chart);

/* ---- Flame graphs (flame.c) ---- */

struct box {
    const struct group *group; /* NULL for box 0, which is the whole selection */
    uint32_t parent, depth;    /* box 0 has depth 0 */
    int64_t value, old; /* as in a row; children add up to at most their parent's old and new */
    int64_t self;       /* the part of `value` whose stacks end here */
    bool pruned;        /* it has children that were left out */
};

struct flame {
    struct summary summary;
    struct box *boxes; /* in preorder, larger siblings first */
    size_t count;
};

/* The groups below the path, in the query's direction: `inverted` gives the usual flame graph.
 * It has the `limit` largest boxes (all for 0), by old plus new in a difference. */
bool query_flame(struct engine *engine, const struct query *query, struct flame *flame,
                 struct error *err);
void flame_free(struct flame *flame);

/* ---- Callers and callees of the group `key`, over all its stacks (neighbours.c) ---- */

struct neighbour {
    const struct group *group;
    int64_t value; /* of the stacks that have this call, once each */
};

struct neighbours {
    struct summary summary;
    const struct group *group;
    int64_t self, total;
    struct neighbour *callers, *callees; /* the first `limit` of each, largest first */
    size_t caller_count, callee_count;
};

/* The path and the direction play no part. */
bool query_neighbours(struct engine *engine, const struct query *query,
                      struct neighbours *neighbours, struct error *err);
void neighbours_free(struct neighbours *neighbours);

/* ---- The values on the lines of the source file `file` (lines.c) ---- */

struct line_value {
    int32_t line;
    int32_t first_column, end_column; /* of an expression; NO_COLUMN for a whole line */
    int64_t self, total;
};

struct line_values {
    struct summary summary;
    struct line_value *lines, *expressions; /* each in order of position; inlined code included */
    size_t line_count, expression_count;
};

/* The path, the direction and the grouping play no part. */
bool query_lines(struct engine *engine, const struct query *query, struct line_values *values,
                 struct error *err);
void line_values_free(struct line_values *values);

/* ---- Whole stacks (stacks.c) ---- */

/* By site or symbol there is one for each frame that is not hidden; by the other groupings, one for
 * each position that is not, or one for a frame that has none. */
struct stack_entry {
    const struct group *group;
    const struct frame *frame;
    const struct position *position; /* NULL if the frame has none */
    const char *function;            /* readable, at that position; or NULL */
};

struct stack {
    const struct profile *profile;     /* the base, for a stack of the base */
    uint32_t node;                     /* in the metrics' tree */
    const struct stack_entry *entries; /* innermost first, whatever the direction */
    size_t depth;
    const int64_t *values; /* one for each metric asked for; negated for the base */
};

typedef bool stack_visitor(void *context, const struct stack *stack, struct error *err);

/* Visits, in preorder, each selected stack that has a value other than 0 in one of `metrics`, which
 * must share a tree. The query's own metric fixes the moment; with a count of 0 it is also the one
 * reported. Stacks that hiding or grouping makes equal are not merged. `summary` may be NULL. */
bool query_stacks(struct engine *engine, const struct query *query, const char *const *metrics,
                  size_t metric_count, stack_visitor *visit, void *context, struct summary *summary,
                  struct error *err);

/* The selected stack with the largest value, whole and innermost first, for the caller to free. Its
 * depth is 0 when nothing is selected. A base plays no part. */
bool query_main_stack(struct engine *engine, const struct query *query,
                      struct stack_entry **entries, size_t *depth, struct error *err);

/* Just the moment and the total. */
bool query_summary(struct engine *engine, const struct query *query, struct summary *summary,
                   struct error *err);

/* For a question about blocks or spans: a byte for each node of the metric's tree in the main
 * profile, 1 if the patterns and the path select its stack. For the caller to free. */
uint8_t *query_selected_nodes(struct engine *engine, const struct query *query, struct error *err);

#endif
