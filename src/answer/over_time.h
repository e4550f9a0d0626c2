/* The values of groups through time, for charts and sparklines. */
#ifndef ANSWER_OVER_TIME_H
#define ANSWER_OVER_TIME_H

#include "query/plan.h"

#define NO_LAYER UINT32_MAX

/* For each of the first `count` changes of a side's series, its drilldown_next_group(). For the
 * caller to free; NULL on failure. */
uint32_t *over_time_groups(const struct side *side, size_t count, struct error *err);

/* NO_LAYER for each group of a table. For the caller to free; NULL when memory runs out. */
uint32_t *over_time_no_layers(const struct group_table *table);

/* Adds up the side's changes, whose groups are given, into layers. Layer i's raw values at the
 * ticks of `axis` go to the zeroed values[i * axis->count]. */
void over_time_fill(const struct side *side, const uint32_t *group_of_change, const tick_list *axis,
                    const uint32_t *layer_of_group, size_t layer_count, int64_t *values);

#endif
