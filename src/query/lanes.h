/* The figures of each function's calls, for timeline.c. */
#ifndef QUERY_LANES_H
#define QUERY_LANES_H

#include "query/timeline.h"

#define NO_LANE UINT32_MAX

/* Adds a lane, with no label or bars, for each function that has a selected span in the timeline's
 * stretch. Returns each span's lane or NO_LANE, for the caller to free; NULL on failure. */
uint32_t *lanes_measure(struct engine *engine, const struct query *query, struct timeline *timeline,
                        struct error *err);

#endif
