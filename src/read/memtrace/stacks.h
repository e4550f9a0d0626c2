/* The distinct stacks of a trace, while it is read.
 *
 * A trace can have millions, and looking one up in the model's hash table misses the processor's
 * cache at nearly every frame. stacks.c keeps them in a form that is faster to search, and turns
 * that into the model's tree at the end. */
#ifndef READ_MEMTRACE_STACKS_H
#define READ_MEMTRACE_STACKS_H

#include "model/profile.h"

/* A block's backtrace, as a change to the one before it in its domain. */
struct stack_step {
    uint32_t kept, added; /* how many codes */
    uint16_t domain;
};

/* The backtraces of consecutive blocks. */
struct stack_batch {
    ARRAY(struct stack_step) steps;
    ARRAY(uint32_t) frames; /* those that the steps add; NO_FRAME for a code that has none */
};

/* A frame of a stack, or the header of a chain. It has 8 bytes, so that a chain fills few lines of
 * the processor's cache. */
union cell {
    struct {
        unsigned frame : 31;
        unsigned continues : 1; /* the next cell is a child of this one */
        union {
            uint32_t first_fork; /* the first cell of another child's chain, or 0 */
            uint32_t node;       /* instead, after stacks_fill_tree(): its node in the tree */
        };
    };
    uint32_t more_forks[2]; /* in a header: further chains from the same parent, or 0 */
};

/* A stack is known by the number of its innermost cell. */
typedef ARRAY(uint32_t) stack_list;

/* It starts out zeroed. */
struct stacks {
    ARRAY(union cell) cells;
    ARRAY(stack_list) latest; /* by domain: the stack down to each code of its latest backtrace */
    stack_list of_blocks;
};

/* Finds or adds the stack of each step. Call it at least once. */
bool stacks_add(struct stacks *stacks, const struct stack_batch *batch, struct error *err);

/* Fills an empty tree, in preorder. No stack can be added after this. */
bool stacks_fill_tree(struct stacks *stacks, struct tree *tree, struct error *err);

/* Then gives the block of each step its node. */
bool stacks_place_blocks(const struct stacks *stacks, struct block *blocks, struct error *err);

void stacks_free(struct stacks *stacks);
void stack_batch_free(struct stack_batch *batch);

#endif
