/* How the selected stacks change from each of several moments to the next. It gives what
 * query_stacks() would for each stretch in turn, but lists a stack only once, and a stretch costs
 * only what changes in it. */
#ifndef ANSWER_STACK_HISTORY_H
#define ANSWER_STACK_HISTORY_H

#include "answer/stacks.h"

#define STACK_HISTORY_METRIC_LIMIT 3

struct stack_history {
    const char *const *metrics; /* they must share a tree */
    size_t metric_count;
    const int64_t *ticks; /* where each stretch ends, in order; the first starts with the run */
    size_t tick_count;

    /* Gets each stack once, without values, before its first change. That numbers the stacks from
     * 0. Nearly all come at the start, in preorder. */
    stack_visitor *introduce;
    /* Gets each stack that has changed in a stretch, in preorder, with a gain for each metric. */
    bool (*change)(void *context, size_t stack, const int64_t *gains, struct error *err);
    bool (*end_stretch)(void *context, size_t stretch, struct error *err);
    void *context;
};

/* The query's own metric and moments play no part, and nor does a base. */
bool query_stack_history(struct engine *engine, const struct query *query,
                         const struct stack_history *history, struct error *err);

#endif
