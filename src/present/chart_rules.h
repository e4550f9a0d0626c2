/* What goes with a chart. The page, the terminal and the pictures all follow these rules. */
#ifndef PRESENT_CHART_RULES_H
#define PRESENT_CHART_RULES_H

#include "answer/chart.h"

/* Where the time axis of a whole run starts. That is 0 for a heap, which grows from nothing. Any
 * other profile starts at its first tick, since a log keeps the clock of its target. */
double chart_axis_start(const struct profile *profile);

/* For a sparkline that is linear in time: from the values at the first `count` snapshots, one for
 * each of `width` equal steps of the run. A step has the highest value in it, so that no spike is
 * lost, or without any, the latest before it. */
void chart_even_steps(const struct profile *profile, const int64_t *values, size_t count,
                      int64_t *steps, size_t width);

/* The size of the heap, as a line over the live bytes. */
struct heap_line {
    /* NULL unless the chart shows all the live bytes. A part of them has nothing to do with it. */
    const struct counter *counter;
    int64_t peak; /* within the chart's stretch of time */
    /* False if the heap is so much larger that it would squash the layers. Its peak is then named
     * instead. */
    bool is_drawn;
};

/* `chart` is the answer to `query`. */
struct heap_line chart_heap_line(const struct profile *profile, const struct query *query,
                                 const struct chart *chart);

/* The size of the heap, if the profile has it and the query selects all the live bytes; else NULL.
 */
const struct counter *chart_heap_counter(const struct profile *profile, const struct metric *metric,
                                         const struct query *query);

#endif
