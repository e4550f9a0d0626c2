/* What changed between two profiles. */
#ifndef ANALYSIS_COMPARE_H
#define ANALYSIS_COMPARE_H

#include "answer/top.h"

/* For a user who chooses none: by file, or by function if the profile names no files. */
enum grouping compare_grouping(const struct profile *profile);

/* Gives a query that grouping. Holders are compared by root, since their steps are named alike. */
void compare_choose_grouping(const struct profile *profile, struct query *query);

/* The rows of query_top() whose own value changed, largest change first. An engine without a base
 * is refused. */
bool query_compare(struct engine *engine, const struct query *query, struct top *top,
                   struct error *err);

#endif
