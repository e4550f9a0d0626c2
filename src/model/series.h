/* How a value changes over time.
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

struct change {
    uint32_t tick;
    uint32_t node;
    int64_t delta; /* before the metric's scale */
};

struct series {
    ARRAY(struct change) changes; /* one node may change more than once in a tick */
};

/* Sorts the changes by tick, keeping the order within one. */
bool series_sort(struct series *series, size_t tick_count, struct error *err);

/* Finds the first tick at which a sum of changes is highest. It starts with what holds before them:
 * the sum, that same value as the highest, and its tick. */
struct peak_search {
    int64_t sum, highest;
    uint32_t tick;
};

/* Adds change `i` of `count`, if it is selected. A sum in the middle of a tick is no peak. */
static inline void peak_search_add(struct peak_search *search, const struct change *changes,
                                   size_t i, size_t count, bool is_selected)
{
    search->sum += is_selected ? changes[i].delta : 0;
    if (search->sum <= search->highest)
        return;
    bool ends_tick = i + 1 == count || changes[i + 1].tick != changes[i].tick;
    if (!ends_tick)
        return;
    search->highest = search->sum;
    search->tick = changes[i].tick;
}

/* The first tick at which the sum is highest. `kept` has a flag for each node that counts, or is
 * NULL for all. */
uint32_t series_peak(const struct series *series, const uint8_t *kept);

/* How many changes lie before this tick. */
size_t series_count_before(const struct series *series, int64_t tick);

#endif
