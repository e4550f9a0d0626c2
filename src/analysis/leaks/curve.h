/* The live data of a set of stacks at each point of the clock, without garbage where that is known.
 */
#ifndef ANALYSIS_LEAKS_CURVE_H
#define ANALYSIS_LEAKS_CURVE_H

#include "analysis/leaks/history.h"
#include "analysis/leaks/shape.h"

/* A trace's curve rests on these readings; snapshots need none. */
void curve_make(struct curve *curve, const struct history *history, struct stack_set set,
                const struct readings *readings);

/* Adds a curve of other stacks of the same history. */
void curve_add(struct curve *sum, const struct curve *part);

#endif
