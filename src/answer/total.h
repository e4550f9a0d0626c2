/* The smallest answer: the moment, and the total of the selected stacks. */
#ifndef ANSWER_TOTAL_H
#define ANSWER_TOTAL_H

#include "query/engine.h"
#include "query/summary.h"

bool query_summary(struct engine *engine, const struct query *query, struct summary *summary,
                   struct error *err);

/* The same for a plan that is open, with PLAN_DRILLDOWN. */
struct plan;
bool total_of_plan(const struct plan *plan, struct summary *summary, struct error *err);

#endif
