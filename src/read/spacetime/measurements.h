/* What a Spacetime run measured, gathered apart from the profile until it is whole. Both the raw
 * format and prof_spacetime's come to this. */
#ifndef READ_SPACETIME_MEASUREMENTS_H
#define READ_SPACETIME_MEASUREMENTS_H

#include "model/profile.h"
#include "read/spacetime/marshal.h"

#define GC_FIGURE_COUNT 11

enum measure {
    LIVE_BLOCKS,
    LIVE_WORDS,
    ALLOCATED_WORDS,
    CALLS,
    INDIRECT_CALLS,
};
#define HEAP_MEASURE_COUNT 3 /* those that snapshots have */
#define MEASURE_COUNT 5

struct snapshot {
    double time;
    int64_t figures[GC_FIGURE_COUNT]; /* as in the file */
};

/* They start out zeroed. */
struct measurements {
    ARRAY(struct snapshot) snapshots;
    struct series series[MEASURE_COUNT];
    bool has_figures, has_calls;
};

/* Read a snapshot's figures: the GC's block of nine, and the two counts of words scanned. */
bool measurements_read_gc(struct marshal *m, struct snapshot *snapshot, struct error *err);
bool measurements_read_scanned(struct marshal *m, struct snapshot *snapshot, struct error *err);

/* Adds a change, unless it is 0. */
static inline bool measurements_change(struct series *series, size_t tick, uint32_t node,
                                       int64_t delta, struct error *err)
{
    if (delta && !array_push(&series->changes, (struct change){(uint32_t)tick, node, delta}))
        return error_memory(err);
    return true;
}

/* Adds to a sum. False if it would overflow. */
bool measurements_add(int64_t *sum, int64_t amount, struct error *err);

/* From `first` on, makes one change of neighbours that have the same tick and node. */
bool measurements_combine(struct series *series, size_t first, struct error *err);

/* Takes back the changes of a snapshot that was begun but not added. */
void measurements_drop_unfinished(struct measurements *measurements);

/* Gives the profile its ticks, counters and metrics. The series move there. */
bool measurements_install(struct measurements *measurements, struct profile *profile,
                          struct error *err);

void measurements_free(struct measurements *measurements);

#endif
