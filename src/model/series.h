/* What is measured, and how it changes.
 *
 * A profile's clock is a row of ticks: the moments at which anything can change, such as
 * Spacetime's snapshots or memtrace's events. A series holds only the changes, in order of tick,
 * so a stack's value at a tick is the sum of its changes up to and including that tick. */
#ifndef MODEL_SERIES_H
#define MODEL_SERIES_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

#define NO_TICK UINT32_MAX

/* No sum of a series is as large, which leaves room to add or subtract any two. */
#define SUM_LIMIT (INT64_C(1) << 61)

struct change {
    uint32_t tick;
    uint32_t node;
    int64_t delta; /* before the metric's scale */
};

struct series {
    ARRAY(struct change) changes; /* one node may change more than once in a tick */
};

/* These two are stored in caches: never renumber. */
enum metric_kind {
    METRIC_LEVEL,         /* rises and falls: live bytes */
    METRIC_RUNNING_TOTAL, /* only rises: allocated bytes */
    METRIC_WHOLE_RUN,     /* has no time: its changes are all at tick 0 */
};

enum metric_source {
    SOURCE_SERIES,           /* the reader fills `series`; the others derive it from the blocks */
    SOURCE_LIVE_SAMPLES,     /* samples, from allocation to collection */
    SOURCE_LIVE_BLOCKS,      /* the same over (length + 1), in 1 / BLOCK_FRACTION of a block */
    SOURCE_ALLOCATED,        /* samples, at allocation */
    SOURCE_PROMOTED,         /* samples, at promotion */
    SOURCE_SAMPLE_LIFETIMES, /* samples times microseconds until collection or the end */
    SOURCE_ALLOCATED_BLOCKS, /* as SOURCE_LIVE_BLOCKS, at allocation */
};
#define SOURCE_COUNT (SOURCE_ALLOCATED_BLOCKS + 1)

struct metric {
    const char *name; /* "live-bytes" */
    const char *unit; /* "bytes", "blocks", "calls", "microseconds" */
    enum metric_kind kind;
    enum metric_source source;
    double scale;  /* what one raw count is worth, in `unit`; applied last */
    unsigned tree; /* which of the profile's trees its nodes are in */
    struct series series;
    int64_t *totals; /* scaled, one for each snapshot; set by profile_finish() */
    int64_t final;   /* the scaled total at the end; likewise */
};

/* A raw sum in the metric's unit, rounded to the nearest; exact when the scale is whole. */
int64_t metric_scale(const struct metric *metric, int64_t raw);

/* Sorts the changes by tick, keeping the order within one. */
bool series_sort(struct series *series, size_t tick_count, struct error *err);

/* Refuses a metric whose changes, without their signs, add up to this much. */
bool metric_check_magnitude(const struct metric *metric, double magnitude, struct error *err);

/* Refuses a series in which some sum, scaled or not, could overflow. */
bool series_check_sums(const struct series *series, const struct metric *metric, struct error *err);

/* The first tick at which the sum is highest. `kept` has a flag for each node, or is NULL for all.
 */
uint32_t series_peak(const struct series *series, const uint8_t *kept);

/* How many changes lie before this tick. */
size_t series_count_before(const struct series *series, int64_t tick);

#endif
