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

/* The sum of the changes without their signs. */
double series_magnitude(const struct series *series);

/* Finds the first tick at which a sum of changes is highest, from batches in order of tick. A sum
 * in the middle of a tick is no peak. */
struct peak_search {
    int64_t sum, highest;
    uint32_t tick, peak; /* of the latest change, and of the highest sum before that tick */
};

/* The search starts at a tick, with the sum up to and including that. */
struct peak_search peak_search_start(int64_t sum, uint32_t tick);
void peak_search_add(struct peak_search *search, const struct change *changes, size_t count);
uint32_t peak_search_result(const struct peak_search *search);

/* How many changes lie before this tick. */
size_t series_count_before(const struct series *series, int64_t tick);

#endif
