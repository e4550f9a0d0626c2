/* Whole stacks, frame by frame. */
#ifndef ANSWER_STACKS_H
#define ANSWER_STACKS_H

#include "query/engine.h"
#include "query/summary.h"

/* By site or symbol there is one for each frame that is not hidden; by the other groupings, one for
 * each position that is not, or one for a frame that has none. */
struct stack_entry {
    const struct group *group;
    const struct frame *frame;
    const struct position *position; /* NULL if the frame has none */
    const char *function;            /* readable, at that position; or NULL */
};

/* Where the frame is in this stack. A function's group has only its first line. */
struct call_site stack_entry_place(const struct profile *profile, const struct stack_entry *entry);

struct step;

/* The entry for one of the steps of a node's frame. */
struct stack_entry stack_entry_of_step(const struct group_table *table,
                                       const struct selection *selection, uint32_t node,
                                       struct step step);

struct stack {
    const struct profile *profile;     /* the base, for a stack of the base */
    uint32_t node;                     /* in the metrics' tree */
    const struct stack_entry *entries; /* innermost first, whatever the direction */
    size_t depth;
    size_t shared; /* so many outermost entries are those of the stack that was visited before */
    const int64_t *values; /* one for each metric asked for; negated for the base */
};

typedef bool stack_visitor(void *context, const struct stack *stack, struct error *err);

/* Visits, in preorder, each selected stack that has a value other than 0 in one of `metrics`, which
 * must share a tree. The query's own metric fixes the moment; with a count of 0 it is also the one
 * reported. Stacks that hiding or grouping makes equal are not merged. `summary` may be NULL. */
bool query_stacks(struct engine *engine, const struct query *query, const char *const *metrics,
                  size_t metric_count, stack_visitor *visit, void *context, struct summary *summary,
                  struct error *err);

/* The selected stack with the largest value, whole and innermost first, for the caller to free. Its
 * depth is 0 when nothing is selected. A base plays no part. */
bool query_main_stack(struct engine *engine, const struct query *query,
                      struct stack_entry **entries, size_t *depth, struct error *err);

/* For a question about blocks or spans: a byte for each node of the metric's tree in the main
 * profile, 1 if the patterns and the path select its stack. For the caller to free. */
uint8_t *query_selected_nodes(struct engine *engine, const struct query *query, struct error *err);

#endif
