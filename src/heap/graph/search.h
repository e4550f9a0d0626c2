/* Finds every block that can be reached, depth first.
 *
 * The roots do not all have the same standing. Top-level values, C roots and finalisers last, and
 * what several of them reach is shared. But a running function is always pointing into someone's
 * data. So the stacks come afterwards, outermost frame first, and each frame gets only what is
 * left. A pointer into what an earlier round has claimed is no edge of the graph. */
#ifndef HEAP_GRAPH_SEARCH_H
#define HEAP_GRAPH_SEARCH_H

#include "heap/graph/graph.h"
#include "heap/runtime/roots.h"

/* Fills a new graph. A block that is itself a top-level value is a child of node 0, and has no
 * other edge to it. The other roots hang from extra nodes. */
bool search_graph(struct graph *graph, const root_list *roots, struct error *err);

#endif
