/* The sparklines of a table's rows. For top.c alone. */
#ifndef ANSWER_SPARKS_H
#define ANSWER_SPARKS_H

#include "answer/top.h"
#include "query/plan.h"

/* Gives each row the query's `spark` points, if it asks for any and the metric has times. They
 * follow the row's value, or its total with callees. The base plays no part. */
bool sparks_add(const struct plan *plan, bool follows_total, struct top *top, struct error *err);

#endif
