/* A suspect's stack as it is shown: with runs of library frames folded into one row each. */
#ifndef PRESENT_FOLDING_H
#define PRESENT_FOLDING_H

#include "analysis/leaks.h"
#include "present/describe.h"

/* One frame, or if `count` is more, a run of library frames. */
struct stack_row {
    size_t first, count;
};

/* Moves on to the next row; a zeroed one is before the first. False after the last. With `whole`,
 * every frame is a row. */
bool folding_next(const struct suspect *suspect, bool whole, struct stack_row *row);

/* "9 frames in Yojson and Stdlib". */
struct sentence folding_describe(const struct suspect *suspect, struct stack_row row);

#endif
