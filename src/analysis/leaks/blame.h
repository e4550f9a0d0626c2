/* Which line each stack's growth is put down to.
 *
 * It takes three steps. Each line of the user's code is judged with all that it allocates, itself
 * or through libraries. Then callers.c looks at who calls the line, in case some callers leak and
 * others do not. Last, meeting.c gathers growth that is spread over many lines at the line through
 * which their stacks all pass. */
#ifndef ANALYSIS_LEAKS_BLAME_H
#define ANALYSIS_LEAKS_BLAME_H

#include "analysis/leaks/finding.h"

/* One stack's part in the finding of the set with which it was last judged. */
struct share {
    enum standing standing;
    enum undecided doubt;
    uint32_t blamed;  /* a line: the stack's own, or for a leak perhaps a caller */
    bool is_gathered; /* by meeting.c */
    bool is_heard;    /* by keepers.c */
    double gain, late_gain, growth;
};

struct blame_list {
    const struct history *history;
    struct curve whole;   /* the sum of the lines' curves */
    struct share *shares; /* for each stack */
    /* The stacks by their blamed line, and where each line's begin. */
    uint32_t *order;
    size_t *first_of_line;
};

/* Free the list even if this fails. */
bool blame_find(struct blame_list *list, const struct history *history, struct error *err);
void blame_free(struct blame_list *list);

/* The stacks whose leak is put down to a line. Until blame_find() ends, all that the line has. */
struct stack_set blame_stacks(const struct blame_list *list, uint32_t line);

/* ---- For the steps ---- */

/* Gives each of the stacks its part of a finding, by how much it holds. */
void blame_assign(struct blame_list *list, struct stack_set set, const struct finding *finding,
                  uint32_t line);

/* To be called when the standing of a leak has changed after blame_find(). */
void blame_sort_leaks(struct blame_list *list);

/* Each is false when memory runs out. The first may reorder the set. */
bool callers_tell_apart(struct blame_list *list, struct stack_set set, struct finding finding,
                        uint32_t line);
bool meeting_gather(struct blame_list *list);

#endif
