/* What a block is, as far as its shape tells. Types are gone at run time, so a record that happens
 * to look just like a Queue is taken for one. Its size is right all the same. */
#ifndef HEAP_GRAPH_SHAPES_H
#define HEAP_GRAPH_SHAPES_H

#include "heap/graph/graph.h"

enum shape_kind {
    SHAPE_SMALL, /* a ref, an option, a pair or the like, which is not worth a step */
    SHAPE_PLAIN, /* the detail is its number of fields */
    SHAPE_LINKED,
    SHAPE_ARRAY,
    SHAPE_LIST,
    SHAPE_HASHTBL,
    SHAPE_MAP,
    SHAPE_SET,
    SHAPE_QUEUE,
    SHAPE_BUFFER,
    SHAPE_WAITERS, /* of a pending promise of Lwt */
    SHAPE_CLOSURE, /* the detail is the address of its code */
    SHAPE_FIBER,
    SHAPE_LAZY,
    SHAPE_OBJECT,
    SHAPE_ABSTRACT,
    SHAPE_BYTES,
    SHAPE_FLOAT,
    SHAPE_FLOAT_ARRAY,
    SHAPE_CUSTOM, /* the detail is the address of its operations */
    SHAPE_OUTSIDE_DATA,
};

struct shape {
    enum shape_kind kind;
    uint64_t detail;
    int64_t elements; /* that this block accounts for */
};

/* Where a block is in its structure. */
enum part {
    PART_NONE, /* it is none of the structure's own, but something that this holds */
    PART_HEAD,
    PART_TABLE, /* between the head and the cells */
    PART_CELL,
};

struct shaper {
    struct graph *graph;
    bool has_lwt;
    uint64_t curry_start, curry_end; /* the code of partial applications lies between these */
};

void shaper_init(struct shaper *shaper, struct graph *graph);

/* The structure that starts at a block, and that block's part in it. */
struct shape shape_of(const struct shaper *shaper, uint32_t node, enum part *part);

/* The part that a node has in the structure of its dominator. Adds to the elements. */
enum part shape_continue(struct graph *graph, enum shape_kind kind, uint32_t dominator,
                         enum part part, uint32_t node, int64_t *elements);

#endif
