/* The rows of a query through time, for charts and sparklines. For src/query/ alone. */
#ifndef QUERY_HISTORY_H
#define QUERY_HISTORY_H

#include "query/plan.h"

/* The selection_row() of each change, for the caller to free. NULL on failure. */
uint32_t *history_rows(const struct selection *selection, const struct change *changes,
                       size_t count, struct error *err);

/* Adds up the main profile's changes, whose rows are given, into layers. `layer_of_group` has a
 * layer below `layer_count`, or NO_GROUP, for each group. Layer i's raw values at the ticks of
 * `axis` go to the zeroed values[i * axis->count]. */
void history_fill(const struct plan *plan, const uint32_t *rows, const tick_list *axis,
                  const uint32_t *layer_of_group, size_t layer_count, int64_t *values);

#endif
