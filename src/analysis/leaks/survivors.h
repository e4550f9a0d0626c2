/* The blocks of a trace that outlived the minor heap, as the records of a history. */
#ifndef ANALYSIS_LEAKS_SURVIVORS_H
#define ANALYSIS_LEAKS_SURVIVORS_H

#include "analysis/leaks/history.h"

struct placed_record {
    struct record record;
    uint32_t node;
};

typedef ARRAY(struct placed_record) record_list;

/* The history has its clock and its collections. This fills an empty list, in order of point, and
 * sets the history's `lengths` and `lingering`. Free the list even if this fails. */
bool survivors_gather(struct history *history, record_list *records, struct error *err);

/* When the first block of these stacks was born in the step that follows a point, or else the end
 * of that step. */
bool survivors_first_birth(const struct history *history, struct stack_set set, size_t point,
                           double *time, struct error *err);

#endif
