/* The distinct stacks of a trace, while it is read.
 *
 * A trace can have millions, and looking one up in the model's hash table misses the processor's
 * cache at nearly every frame. stacks.c keeps them in a form that is faster to search, and turns
 * that into the model's tree. */
#ifndef READ_MEMTRACE_STACKS_H
#define READ_MEMTRACE_STACKS_H

#include "model/profile.h"
#include "read/memtrace/batch.h"

/* A frame of a stack, or the header of a chain. It has 8 bytes, so that a chain fills few lines of
 * the processor's cache. */
union cell {
    struct {
        unsigned frame : 31;
        unsigned continues : 1; /* the next cell is a child of this one */
        uint32_t first_fork;    /* the first cell of another child's chain, or 0 */
    };
    uint32_t more_forks[2]; /* in a header: further chains from the same parent, or 0 */
};

/* Here a stack is known by the index of its innermost cell. */
typedef ARRAY(uint32_t) stack_list;

#define RECENT_FORKS 8192

/* A fork that was found before. */
struct recent_fork {
    uint32_t parent;
    uint32_t chain; /* its first cell, or 0 */
};

/* It starts out zeroed. */
struct stacks {
    ARRAY(union cell) cells;
    ARRAY(stack_list) latest; /* by domain: the stack down to each code of its latest backtrace */
    /* A stack gets a number when its first block is allocated. For each cell: that plus 1, or 0. */
    ARRAY(uint32_t) numbers;
    size_t numbered;
    struct recent_fork recent[RECENT_FORKS]; /* by a hash of the parent and the frame */
};

/* Finds or adds the stack of each step, and gives the step its number. Call it at least once. */
bool stacks_add(struct stacks *stacks, struct event_batch *batch, struct error *err);

/* Fills an empty tree, in preorder, and an array with the node of each numbered stack. */
bool stacks_fill_tree(const struct stacks *stacks, struct tree *tree, uint32_t *node_of_stack,
                      struct error *err);

void stacks_free(struct stacks *stacks);

#endif
