/* Folds the tree of dominators into a tree of a few steps, which a person can read.
 *
 *     blocks                                              steps
 *     ref -> cell -> pair -> closure -> bytes             the root
 *              '-> cell -> pair -> closure -> bytes         list, of 2 elements
 *                                                             closure, of 2 elements
 *                                                               bytes, of 2 elements
 *
 * A structure is one step however deep it is, siblings of one shape are merged, and small blocks
 * count for the step above them. A shape that keeps coming back folds into its earlier step. */
#ifndef HEAP_GRAPH_PATHS_H
#define HEAP_GRAPH_PATHS_H

#include "heap/graph/owners.h"
#include "heap/graph/shapes.h"

enum path_step_kind {
    STEP_OWNER, /* the detail is an index into the owners */
    STEP_FIELD, /* of a record that there is only one of; the detail is its index */
    STEP_SHAPE,
};

struct path_step {
    uint32_t parent; /* an earlier step; step 0 stands for all */
    enum path_step_kind kind;
    enum shape_kind shape;
    uint64_t detail;
    uint32_t node; /* the first that it got */
    uint8_t depth;
    bool is_single; /* it has one block at its top, whose fields are worth telling apart */
    int64_t bytes, blocks, elements; /* its own */
};

typedef ARRAY(struct path_step) path_step_list;

/* Fills an empty list. The graph's dominators are used up. */
bool paths_fold(path_step_list *steps, struct graph *graph, const struct owners *owners,
                struct error *err);

/* Afterwards: the step that a node counts for. */
uint32_t paths_step_of(const struct graph *graph, uint32_t node);

#endif
