/* A node dominates another if every path from the start to that one leads through it. So what a
 * block dominates is what would be freed with it.
 *
 *     0 -> 1 -> 2 -> 4        The nearest dominator of 2, 3 and 4 is 1. Neither 2 nor 3 dominates
 *          '--> 3 ---^        4, since each has a way around it.
 */
#ifndef HEAP_GRAPH_DOMINATORS_H
#define HEAP_GRAPH_DOMINATORS_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

struct edge {
    uint32_t from, to;
};

typedef ARRAY(struct edge) edge_list;

/* The nodes are numbered in the order of a depth-first search from node 0. `parents` has the tree
 * of that search, and `edges` all other edges. Each parent is replaced by the node's nearest
 * dominator. Where that makes it 0, the edge from the old parent is added to the others. */
bool dominators_find(uint32_t *parents, uint32_t count, edge_list *edges, struct error *err);

#endif
