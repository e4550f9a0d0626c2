/* What one snapshot of a heap found: a tree of holders, with names and sizes. It has nothing of the
 * heap's contents. */
#ifndef HEAP_HOLDINGS_H
#define HEAP_HOLDINGS_H

#include "base/names.h"
#include "read/held.h"

#define NO_HOLDER UINT32_MAX

/* Two with the same parent may have the same name, and then count as one. */
struct holder {
    uint32_t parent; /* an earlier one; NO_HOLDER for a root */
    name_id name, file;
    int32_t line;
    struct held_amounts amounts; /* its own, without those of its children */
};

/* A block that the recorder has sampled. */
struct held_sample {
    uint64_t key;    /* the sampler's id, or for native memory its address */
    uint32_t holder; /* NO_HOLDER if nothing can reach it */
    bool is_native;
};

/* It is empty when zeroed. */
struct holdings {
    struct names names;
    ARRAY(struct holder) holders;
    ARRAY(struct held_sample) samples;
    struct held_totals totals;
    int64_t heap_bytes; /* of the major heap */
    ARRAY(name_id) warnings;
};

static inline void holdings_free(struct holdings *holdings)
{
    names_free(&holdings->names);
    array_free(&holdings->holders);
    array_free(&holdings->samples);
    array_free(&holdings->warnings);
    *holdings = (struct holdings){0};
}

#endif
