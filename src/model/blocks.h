/* A sampled heap block with its history, what it weighs, and the filters on it. A profile's blocks
 * are in its log (log/log.h). */
#ifndef MODEL_BLOCKS_H
#define MODEL_BLOCKS_H

#include <stdint.h>

#include "model/metric.h"

#define BLOCK_FRACTION (INT64_C(1) << 24) /* see SOURCE_LIVE_BLOCKS */

#define BLOCK_LENGTH_LIMIT (INT64_C(1) << 59) /* words: the size in bytes must fit */

/* Where a block was born. Stored in caches: never renumber. */
enum heap {
    HEAP_MINOR,
    HEAP_MAJOR,
    HEAP_EXTERNAL,
    HEAP_NATIVE, /* from malloc: it counts in the native metrics, and in no other */
};

extern const char *const heap_names[4];

struct block {
    int64_t samples;
    int64_t length; /* in words, without the header; of a native block, in bytes */
    /* The times of the three ticks below, in microseconds. For a block that was never collected,
     * `collected_at` is the end of the profile. */
    int64_t allocated_at, promoted_at, collected_at;
    uint32_t node;   /* in MAIN_TREE */
    uint32_t number; /* how many allocations come before it in the file */
    /* Rising ticks, or NO_TICK for what never happened. No two events of a profile share a tick. */
    uint32_t allocated, promoted, collected;
    uint16_t domain;
    uint8_t heap;
};

/* What happens to a block. Stored in caches: never renumber. */
enum block_event {
    BLOCK_ALLOCATED,
    BLOCK_PROMOTED,
    BLOCK_COLLECTED,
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

static inline double seconds_of(int64_t microseconds)
{
    return (double)microseconds / 1e6;
}

/* Records a promotion or a collection. False if that cannot happen to the block any more. */
static inline bool block_befall(struct block *block, enum block_event event, uint32_t tick,
                                int64_t time)
{
    if (block->collected != NO_TICK)
        return false;
    if (event == BLOCK_COLLECTED) {
        block->collected = tick;
        block->collected_at = time;
        return true;
    }
    if (block->promoted != NO_TICK)
        return false;
    block->promoted = tick;
    block->promoted_at = time;
    return true;
}

/* In bytes, without the header word. */
static inline int64_t block_size(const struct block *block, int word_bytes)
{
    return block->heap == HEAP_NATIVE ? block->length : block->length * word_bytes;
}

/* In whole microseconds, from allocation to collection or else to the end of the profile. */
static inline int64_t block_lifetime(const struct block *block)
{
    return block->collected_at - block->allocated_at;
}

static inline bool block_belongs_to(const struct block *block, enum metric_source source)
{
    return (block->heap == HEAP_NATIVE) == source_is_native(source);
}

/* The words of a block that could be sampled. Memory outside OCaml's heap has no header word. */
static inline int64_t block_sampled_words(const struct block *block)
{
    bool lacks_header = block->heap == HEAP_EXTERNAL && block->length > 0;
    return lacks_header ? block->length : block->length + 1;
}

/* What the block adds to a metric, before the scale; INT64_MAX if that is too much to count. */
static inline int64_t block_weight(const struct block *block, enum metric_source source)
{
    if (!block_belongs_to(block, source))
        return 0;
    if (source == SOURCE_SAMPLE_LIFETIMES) {
        int64_t product;
        bool overflows = __builtin_mul_overflow(block->samples, block_lifetime(block), &product);
        return overflows ? INT64_MAX : product;
    }
    if (!source_counts_blocks(source))
        return block->samples;
    double parts =
        (double)block->samples * BLOCK_FRACTION / (double)block_sampled_words(block) + 0.5;
    return parts < 0x1p62 ? (int64_t)parts : INT64_MAX;
}

/* 1 if a metric gains a block's weight at such an event, -1 if it loses it, and otherwise 0. */
static inline int block_event_sign(enum block_event event, enum metric_source source)
{
    if (event == BLOCK_ALLOCATED)
        return source != SOURCE_PROMOTED;
    if (event == BLOCK_PROMOTED)
        return source == SOURCE_PROMOTED;
    bool is_level = source == SOURCE_LIVE_SAMPLES || source == SOURCE_LIVE_BLOCKS ||
                    source == SOURCE_NATIVE_LIVE;
    return is_level ? -1 : 0;
}

/* Whether the block is part of a metric's value at a tick. */
bool block_counts_at(const struct block *block, enum metric_source source, int64_t tick);

/* The name of one option that the filter uses, or NULL if it passes every block. */
const char *block_filter_in_use(const struct block_filter *filter);

/* Whether the filter asks what became of a block after its allocation. */
bool block_filter_needs_fates(const struct block_filter *filter);

/* Blocks pass in no order that a branch could learn, so these two branch only on the filter. */
static inline bool interval_has(const struct interval *interval, double value)
{
    bool is_above_low = value >= interval->low;
    bool is_below_high = value <= interval->high;
    return is_above_low & is_below_high;
}

static inline bool block_passes(const struct block *block, const struct block_filter *filter,
                                int word_bytes)
{
    bool passes = true;
    if (filter->allocated.given)
        passes &= interval_has(&filter->allocated, seconds_of(block->allocated_at));
    if (filter->collected.given) {
        passes &= block->collected != NO_TICK;
        passes &= interval_has(&filter->collected, seconds_of(block->collected_at));
    }
    if (filter->lifetime.given)
        passes &= interval_has(&filter->lifetime, seconds_of(block_lifetime(block)));
    if (filter->size.given)
        passes &= interval_has(&filter->size, (double)block_size(block, word_bytes));
    if (filter->promoted)
        passes &= block->promoted != NO_TICK;
    if (filter->heaps)
        passes &= (filter->heaps >> block->heap) & 1;
    if (filter->has_domain)
        passes &= block->domain == filter->domain;
    return passes;
}

#endif
