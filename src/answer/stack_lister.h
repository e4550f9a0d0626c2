/* Lists the entries of one stack after another. Stacks that are neighbours in preorder differ only
 * in their innermost few frames, so the rest of the list is kept. */
#ifndef ANSWER_STACK_LISTER_H
#define ANSWER_STACK_LISTER_H

#include "answer/stacks.h"
#include "query/drilldown.h"

struct listed_node {
    uint32_t node;
    size_t depth; /* in entries, its own included */
};

/* Set the first three, and leave the rest zero. */
struct stack_lister {
    const struct group_table *table;
    const struct selection *selection;
    const struct drilldown *drilldown; /* or NULL; a path that starts anywhere cuts the stacks */
    size_t last_depth;                 /* of the latest stack, once it was cut */
    struct stack_entry *room;          /* the latest stack is at its far end */
    size_t capacity;
    ARRAY(struct listed_node) listed; /* the shown nodes of that stack, outermost first */
    ARRAY(uint32_t) missing;          /* those that the next one adds, innermost first */
};

/* Fills all of the stack but its values. Its entries last until the next call. */
bool stack_lister_list(struct stack_lister *lister, uint32_t node, struct stack *stack,
                       struct error *err);
void stack_lister_free(struct stack_lister *lister);

#endif
