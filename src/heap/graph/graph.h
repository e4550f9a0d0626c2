/* The blocks that can be reached, as the nodes of a graph. Node 0 stands for all roots together.
 *
 * A node's number is kept in its block's header, in the dump. That saves a table of all blocks, and
 * a second miss in the processor's cache for every pointer:
 *
 *     bit   63      62       61 to 32    31 to 10                    9 to 0
 *           seen    named    number      size, or all ones if large  colour and tag
 */
#ifndef HEAP_GRAPH_GRAPH_H
#define HEAP_GRAPH_GRAPH_H

#include "heap/graph/dominators.h"
#include "heap/runtime/block.h"
#include "heap/runtime/heap.h"

#define HEADER_SEEN (UINT64_C(1) << 63)
#define HEADER_NAMED (UINT64_C(1) << 62) /* it is itself a top-level value */
#define NODE_LIMIT (UINT32_C(1) << 30)
#define LARGE_SIZE ((UINT32_C(1) << 22) - 1)

#define RECENT_REGIONS 32768 /* one for each megabyte */

/* A node that is no block. */
struct extra_node {
    uint32_t node;
    uint32_t root;    /* the first of the roots that it stands for, or NO_ROOT */
    uint64_t address; /* otherwise it is a Bigarray's data */
    int64_t bytes;
};

#define NO_ROOT UINT32_MAX

struct graph {
    struct ocaml_heap *heap;
    uint64_t *words;
    ARRAY(struct region) regions; /* the dump's, as far as blocks may be in them */
    const struct region *recent[RECENT_REGIONS];

    uint32_t count, capacity;
    uint32_t *places; /* for each node: that of its first field, or 0 if it is no block */
    uint32_t *parents;
    edge_list edges;                 /* those that the parents do not have */
    ARRAY(struct extra_node) extras; /* by node */
    ARRAY(uint32_t) handles;         /* custom and abstract blocks, which may have a C pointer */
    struct map large_sizes;          /* by place */

    int64_t block_bytes, young_bytes, outside_bytes; /* the first includes the second */
    size_t bad_pointers;                             /* that must lead to a block, and did not */
};

/* A graph that has only node 0. NULL on failure. */
struct graph *graph_open(struct ocaml_heap *heap, size_t root_count, struct error *err);
void graph_close(struct graph *graph);

/* For graph_region(). */
const struct region *graph_search_regions(struct graph *graph, uint64_t address);

/* NULL if no block can be at the address. */
static inline const struct region *graph_region(struct graph *graph, uint64_t address)
{
    const struct region *region = graph->recent[(address >> 20) % RECENT_REGIONS];
    if (address - region->start < region->end - region->start)
        return region;
    return graph_search_regions(graph, address);
}

/* The place of the first field of the block that a value points into, and that block's region. It
 * is 0 for an integer, and for a pointer to something else. The header is not checked. */
static inline uint32_t graph_locate(struct graph *graph, uint64_t value,
                                    const struct region **region)
{
    if (value % WORD)
        return 0;
    *region = graph_region(graph, value - WORD);
    if (!*region)
        return 0;
    uint64_t index = (value - (*region)->start) / WORD;
    uint64_t header = graph->words[(*region)->place + index - 1];
    if (header_tag(header) == TAG_INFIX && header_size(header) < index)
        index -= header_size(header);
    return (*region)->place + index;
}

/* The node of the block at a place, or 0 if that has not been seen. */
static inline uint32_t graph_node_at(const struct graph *graph, uint32_t place)
{
    uint64_t header = place ? graph->words[place - 1] : 0;
    uint32_t node = header >> 32 & (NODE_LIMIT - 1);
    return (header & HEADER_SEEN) && node < graph->count && graph->places[node] == place ? node : 0;
}

/* The same from a value. */
static inline uint32_t graph_node_of(struct graph *graph, uint64_t value)
{
    const struct region *region;
    return graph_node_at(graph, graph_locate(graph, value, &region));
}

/* A block that has been seen. The first few fields can be read whatever its size, and all of them
 * if they are values. */
struct block_view {
    const uint64_t *fields;
    uint64_t size;
    unsigned tag;
};

static inline struct block_view graph_block(const struct graph *graph, uint32_t node)
{
    uint32_t place = graph->places[node];
    uint64_t header = graph->words[place - 1];
    uint64_t size = header_size(header) & LARGE_SIZE;
    if (size == LARGE_SIZE)
        size = map_get(&graph->large_sizes, place);
    return (struct block_view){graph->words + place, size, header_tag(header)};
}

#endif
