/* The running totals of each stack, in buckets of time that widen as the trace goes on. */
#ifndef READ_MAME_TALLY_H
#define READ_MAME_TALLY_H

#include "model/profile.h"

enum tallied {
    TALLY_INSTRUCTIONS,
    TALLY_CYCLES,
    TALLY_CALLS,
    TALLY_KINDS,
};

struct counts {
    uint64_t of[TALLY_KINDS];
};

/* A zeroed tally is ready, once `clock` is set. */
struct tally {
    enum tallied clock; /* the count that is also the time */
    uint64_t time;
    uint64_t bucket_end;
    unsigned doublings;        /* of the buckets' width, which starts as 1 */
    ARRAY(struct counts) open; /* of each node, in the bucket that is being filled */
    ARRAY(uint32_t) touched;   /* the nodes that have some; has room for all */
    ARRAY(double) ticks;       /* the ends of the buckets before it */
    struct series series[TALLY_KINDS];
};

/* For mame_tally_add(): closes the bucket if it is due, and makes room for the node. */
bool mame_tally_prepare(struct tally *tally, uint32_t node, struct error *err);

/* There must be at least one instruction. */
static inline bool mame_tally_add(struct tally *tally, uint32_t node, uint64_t instructions,
                                  uint64_t cycles, uint64_t calls, struct error *err)
{
    if ((tally->time >= tally->bucket_end || node >= tally->open.count) &&
        !mame_tally_prepare(tally, node, err))
        return false;
    uint64_t *counts = tally->open.items[node].of;
    if (!counts[TALLY_INSTRUCTIONS])
        tally->touched.items[tally->touched.count++] = node;
    counts[TALLY_INSTRUCTIONS] += instructions;
    counts[TALLY_CYCLES] += cycles;
    counts[TALLY_CALLS] += calls;
    tally->time += tally->clock == TALLY_CYCLES ? cycles : instructions;
    return true;
}

/* Gives the profile its ticks and metrics. `moved` has each node's number in the profile's tree. */
bool mame_tally_finish(struct tally *tally, const uint32_t *moved, bool has_calls,
                       struct profile *profile, struct error *err);

void mame_tally_free(struct tally *tally);

#endif
