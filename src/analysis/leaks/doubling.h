/* A buffer or an array that is replaced by one of twice the size whenever it is full. */
#ifndef ANALYSIS_LEAKS_DOUBLING_H
#define ANALYSIS_LEAKS_DOUBLING_H

#include "analysis/leaks/history.h"
#include "analysis/leaks/shape.h"

/* Whether these stacks of a trace have one that keeps doubling. Deaths after `last_tick` do not
 * count. */
bool doubling_find(const struct history *history, struct stack_set set, int64_t last_tick,
                   struct rise *rise);

/* Whether a block is long enough to be part of such growth. */
bool doubling_needs_length(const struct profile *profile, int64_t length);

#endif
