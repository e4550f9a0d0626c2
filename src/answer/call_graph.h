/* The call graph: a node for each group, and an edge for each pair of which one calls the other. */
#ifndef ANSWER_CALL_GRAPH_H
#define ANSWER_CALL_GRAPH_H

#include "query/engine.h"
#include "query/summary.h"

#define CALL_GRAPH_MATCH_LIMIT 5

struct call_node {
    const struct group *group;
    int64_t self, total;         /* as in a row of the table that has no path */
    int64_t old_self, old_total; /* in a difference: what they were before */
    bool is_recursive;           /* it calls itself directly */
    bool is_focused;             /* it is on the path, or a pattern of `focus` matches it */
    bool matches;                /* the query's `search` finds it */
};

struct call_edge {
    uint32_t caller, callee; /* indexes of nodes, never the same */
    /* Of the stacks in which the callee is the next node after the caller, each stack once. */
    int64_t value, old;
    int64_t direct;   /* the part of that in which nothing lies between the two */
    bool is_indirect; /* some of it goes through groups that were left out */
};

struct call_graph {
    struct summary summary;
    struct call_node *nodes; /* by the size of their totals, largest first */
    struct call_edge *edges; /* largest first */
    size_t node_count, edge_count;

    /* What the graph would have without a limit, and what it lacks of that. */
    size_t available_nodes, available_edges;
    size_t omitted_edges; /* direct calls that are no edge here */
    int64_t omitted_self; /* the sum of `self` over the nodes that were left out */
    int64_t omitted_edge; /* the largest edge that was left out between two nodes, or 0 */

    size_t match_count;                                       /* among all available nodes */
    struct call_node omitted_matches[CALL_GRAPH_MATCH_LIMIT]; /* those with the largest totals */
    size_t omitted_match_count;
};

/* The graph of the selected stacks. A path only selects: each stack is taken whole, and the
 * direction and `fold` change nothing else. It has the most telling nodes, up to `limit`, and at
 * most twice as many edges; for 0 it has everything. A difference has only what changed. */
bool query_call_graph(struct engine *engine, const struct query *query, struct call_graph *graph,
                      struct error *err);
void call_graph_free(struct call_graph *graph);

#endif
