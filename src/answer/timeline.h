/* Spans, reduced to what can be drawn: a lane for each function, and a bar for each call. */
#ifndef ANSWER_TIMELINE_H
#define ANSWER_TIMELINE_H

#include "answer/lanes.h"

/* The selected spans between `from` and `to`, in the `limit` lanes that take most time (all for 0),
 * or for SORT_LONGEST those with the longest calls. Calls that overlap make one bar, as do those
 * that are shorter and closer than 1 / `points` of the stretch. A profile without spans is refused.
 */
bool query_timeline(struct engine *engine, const struct query *query, struct timeline *timeline,
                    struct error *err);

/* The same lanes without bars, chosen and ordered by `sort`; SORT_VALUE is the total. */
bool query_timings(struct engine *engine, const struct query *query, struct timeline *timeline,
                   struct error *err);

void timeline_free(struct timeline *timeline);

/* A byte for each of the profile's spans, 1 if it would be in the timeline, whatever the limit. For
 * the caller to free. The spans and their tree are then loaded. */
uint8_t *query_selected_spans(struct engine *engine, const struct query *query, struct error *err);

#endif
