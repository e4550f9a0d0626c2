/* Sampled heap blocks, each with its own history. Series are derived from them, so that a filter
 * on blocks costs one pass over memory. */
#ifndef MODEL_BLOCKS_H
#define MODEL_BLOCKS_H

#include <stdint.h>

#include "model/metric.h"

#define BLOCK_FRACTION (INT64_C(1) << 24) /* see SOURCE_LIVE_BLOCKS */

/* Where a block was born. Stored in caches: never renumber. */
enum heap {
    HEAP_MINOR,
    HEAP_MAJOR,
    HEAP_EXTERNAL,
};

extern const char *const heap_names[3];

struct block {
    int64_t samples;
    int64_t length; /* in words, without the header */
    uint32_t node;  /* in MAIN_TREE */
    /* Rising ticks, or NO_TICK for what never happened. No two events of a profile share a tick. */
    uint32_t allocated, promoted, collected;
    uint16_t domain;
    uint8_t heap;
};

/* Both ends belong to it, and may be infinite. */
struct interval {
    bool given;
    double low, high;
};

/* A zeroed filter passes every block. */
struct block_filter {
    struct interval allocated; /* times */
    struct interval collected; /* a block that never was does not pass */
    struct interval lifetime;  /* see block_lifetime() */
    struct interval size;      /* see block_size() */
    bool promoted;
    unsigned heaps; /* a bit for each enum heap that passes; 0 for all */
    bool has_domain;
    uint16_t domain;
};

struct profile;

/* In bytes, without the header word. */
int64_t block_size(const struct profile *profile, const struct block *block);

/* In whole microseconds, from allocation to collection or else to the end of the profile. */
int64_t block_lifetime(const struct profile *profile, const struct block *block);

/* What the block adds to a metric, before the scale; INT64_MAX if that is too much to count. */
int64_t block_weight(const struct profile *profile, const struct block *block,
                     enum metric_source source);

/* Whether the block is part of a metric's value at a tick. */
bool block_counts_at(const struct block *block, enum metric_source source, int64_t tick);

/* The name of one option that the filter uses, or NULL if it passes every block. */
const char *block_filter_in_use(const struct block_filter *filter);

bool block_passes(const struct profile *profile, const struct block *block,
                  const struct block_filter *filter);

/* These two are for profile_finish(), and cost less than deriving the series. The first finds the
 * first tick at which a level is highest; the second sets the totals of every derived metric. */
bool blocks_find_peak(const struct profile *profile, enum metric_source source, uint32_t *peak,
                      struct error *err);
bool blocks_add_up(struct profile *profile, struct error *err);

/* Fills an empty series with a metric of the blocks that pass. */
bool blocks_derive(const struct profile *profile, enum metric_source source,
                   const struct block_filter *filter, struct series *series, struct error *err);

#endif
