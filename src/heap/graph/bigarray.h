/* The data of a Bigarray, which lies outside the heap. */
#ifndef HEAP_GRAPH_BIGARRAY_H
#define HEAP_GRAPH_BIGARRAY_H

#include "heap/graph/graph.h"

struct bigarray_data {
    uint64_t address; /* of all of it, even if the Bigarray is a view of a part */
    int64_t bytes;    /* at the least: another view may show that there are more */
};

/* The block is a Bigarray's. False unless its data is from malloc, and is freed with it. */
bool bigarray_find_data(const struct dump *dump, struct block_view block,
                        struct bigarray_data *data);

#endif
