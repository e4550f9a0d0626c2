/* Whom each child of node 0 belongs to. Most of those are roots. The others are the blocks at which
 * shared data starts: several roots lead to them, so none dominates them. Such a block belongs to
 * the set of those roots. */
#ifndef HEAP_GRAPH_OWNERS_H
#define HEAP_GRAPH_OWNERS_H

#include "heap/graph/graph.h"

#define MOST_SHARERS 5 /* a set stops growing at one more, and has the roots that came last */
#define NO_OWNER UINT32_MAX

/* A root, or a set of them. */
struct owner {
    uint32_t node;  /* a root's */
    uint32_t rest;  /* the set without this root; NO_OWNER if there is no other */
    uint32_t count; /* of roots */
};

/* It is empty when zeroed. */
struct owners {
    ARRAY(struct owner) list;
    ARRAY(uint32_t) of_child; /* for each child of node 0, in order: an index into the list */
};

/* The graph's parents are its dominators by now. This frees its edges. */
bool owners_find(struct owners *owners, struct graph *graph, struct error *err);
void owners_free(struct owners *owners);

#endif
