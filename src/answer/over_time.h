/* The values of groups through time, for charts and sparklines. */
#ifndef ANSWER_OVER_TIME_H
#define ANSWER_OVER_TIME_H

#include "query/plan.h"

#define NO_LAYER UINT32_MAX

/* What one group gains from one point of an axis to the next. */
struct gain {
    uint32_t point; /* the later one */
    uint32_t group;
    int64_t amount; /* raw */
};

/* In order of point, with at most one for each point and group. */
typedef ARRAY(struct gain) gain_list;

/* Fills an empty list with the gains of one side's groups, by drilldown_next_group(), from the
 * start of the profile. The ticks of the axis never fall. Free the list even if this fails. */
bool over_time_gains(const struct plan *plan, size_t side_index, const instant_list *axis,
                     gain_list *gains, struct error *err);

/* NO_LAYER for each group of a table. For the caller to free; NULL when memory runs out. */
uint32_t *over_time_no_layers(const struct group_table *table);

/* Adds up the gains into layers. Layer i's raw values go to the zeroed values[i * points]. */
void over_time_fill(const gain_list *gains, size_t points, const uint32_t *layer_of_group,
                    size_t layer_count, int64_t *values);

#endif
