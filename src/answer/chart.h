/* Values over time, as stacked layers. */
#ifndef ANSWER_CHART_H
#define ANSWER_CHART_H

#include "query/engine.h"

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
    bool has_peak;   /* false if no time is within the stretch; `peak` is then 0 */
    struct layer *layers; /* by their highest value, largest first; KEY_OTHER last, if needed */
    size_t layer_count;
    int64_t *values;    /* behind the layers */
    struct chart *base; /* with `both` and a base: the same layers in the base; otherwise NULL */
};

/* The rows' `value` over time, for the first `limit` groups. `from` and `to` choose the stretch of
 * time, and do not subtract; nor does a base. Times are the profile's snapshots, or for a stretch
 * or a given number of `points`, ticks at even steps. A whole-run metric gives no times. With
 * `edges` there is also the last time before the stretch and the first after it. */
bool query_chart(struct engine *engine, const struct query *query, struct chart *chart,
                 struct error *err);
void chart_free(struct chart *chart);

#endif
