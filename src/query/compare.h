/* What changed between two profiles. */
#ifndef QUERY_COMPARE_H
#define QUERY_COMPARE_H

#include "query/engine.h"

#define COMPARE_GROUPING BY_FILE /* unless the user chooses another */

/* The rows of query_top() whose own value changed, largest change first. An engine without a base
 * is refused. */
bool query_compare(struct engine *engine, const struct query *query, struct top *top,
                   struct error *err);

#endif
