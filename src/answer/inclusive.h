/* Self and total values, in one pass over the tree. */
#ifndef ANSWER_INCLUSIVE_H
#define ANSWER_INCLUSIVE_H

#include "query/sums.h"

/* Steps belong to classes, such as groups or lines. */
struct classes {
    const uint32_t *of_step; /* NULL for the steps' groups */
    size_t count;
    uint32_t of_empty; /* the class that gets the stacks that have no steps */
};

/* Adds each stack's raw value to `self` for the class of its innermost step, and to `totals` once
 * for each class that it has. */
bool inclusive_add(const struct term *term, const struct sums *sums, struct classes classes,
                   int64_t *self, int64_t *totals, struct error *err);

#endif
