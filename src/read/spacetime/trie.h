/* The runtime's call graph, reduced to the fields that were used.
 *
 * Most nodes first appear in the file far from their caller, under the link from one allocation
 * site to the one before, so no stack is known until a whole trie is read. A node is therefore
 * kept as a list of small edges, and stacks.c follows them afterwards. */
#ifndef READ_SPACETIME_TRIE_H
#define READ_SPACETIME_TRIE_H

#include "read/spacetime/tables.h"

/* Nodes and edges are numbered from 1, and 0 is none. */

struct trie_node {
    unsigned edges : 31;   /* the newest */
    unsigned in_chain : 1; /* a list node, which has at most one edge; otherwise an OCaml node */
    unsigned next : 31;    /* in its tail ring or its chain */
    unsigned entered : 1;  /* for the walk */
};

enum edge_kind {
    EDGE_DIRECT,   /* to the callee, if that has a node */
    EDGE_INDIRECT, /* to a chain of callees */
    EDGE_CHAINED,  /* a list node's call: one of those callees, or else a C frame */
    EDGE_ALLOCATION,
};

struct edge {
    unsigned site : 28;
    unsigned kind : 2;
    unsigned is_large : 1; /* `count` is an index into trie.large_counts */
    uint32_t target;       /* a node, or an allocation's annotation */
    uint32_t count;
    uint32_t next;
};

/* All the tries of a file. A zeroed one is empty. */
struct trie {
    ARRAY(struct trie_node) nodes;
    ARRAY(struct edge) edges;
    ARRAY(int64_t) large_counts;
    ARRAY(uint32_t) roots;
    size_t allocation_count; /* among the edges */
};

/* Reads the thread count and the tries. After a failure, what was read can still be walked. */
bool trie_read(struct marshal *m, struct tables *tables, struct trie *trie, struct error *err);
void trie_free(struct trie *trie);

static inline int64_t trie_count(const struct trie *trie, const struct edge *edge)
{
    return edge->is_large ? trie->large_counts.items[edge->count] : edge->count;
}

#endif
