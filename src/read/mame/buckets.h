/* The running totals of each stack, in buckets of time that widen as the trace goes on. */
#ifndef READ_MAME_BUCKETS_H
#define READ_MAME_BUCKETS_H

#include "model/profile.h"

enum count_kind {
    COUNT_INSTRUCTIONS,
    COUNT_CYCLES,
    COUNT_CALLS,
    COUNT_KINDS,
};

struct counts {
    uint64_t of[COUNT_KINDS];
};

/* Zeroed buckets are ready, once `clock` is set. */
struct buckets {
    enum count_kind clock; /* the count that is also the time */
    uint64_t time;
    uint64_t bucket_end;
    unsigned doublings;        /* of the buckets' width, which starts as 1 */
    ARRAY(struct counts) open; /* of each node, in the bucket that is being filled */
    ARRAY(uint32_t) touched;   /* the nodes that have some; has room for all */
    ARRAY(double) ticks;       /* the ends of the buckets before it */
    struct series series[COUNT_KINDS];
};

/* For mame_buckets_add(): closes the bucket if it is due, and makes room for the node. */
bool mame_buckets_prepare(struct buckets *buckets, uint32_t node, struct error *err);

/* There must be at least one instruction. */
static inline bool mame_buckets_add(struct buckets *buckets, uint32_t node, uint64_t instructions,
                                    uint64_t cycles, uint64_t calls, struct error *err)
{
    if ((buckets->time >= buckets->bucket_end || node >= buckets->open.count) &&
        !mame_buckets_prepare(buckets, node, err))
        return false;
    uint64_t *counts = buckets->open.items[node].of;
    if (!counts[COUNT_INSTRUCTIONS])
        buckets->touched.items[buckets->touched.count++] = node;
    counts[COUNT_INSTRUCTIONS] += instructions;
    counts[COUNT_CYCLES] += cycles;
    counts[COUNT_CALLS] += calls;
    buckets->time += buckets->clock == COUNT_CYCLES ? cycles : instructions;
    return true;
}

/* Gives the profile its ticks and metrics. `moved` has each node's number in the profile's tree. */
bool mame_buckets_finish(struct buckets *buckets, const uint32_t *moved, bool has_calls,
                         struct profile *profile, struct error *err);

void mame_buckets_free(struct buckets *buckets);

#endif
