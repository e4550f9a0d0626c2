/* The heap's size and the sampled bytes count address space, and a page is resident only once it
 * has been touched. So they can add up to more than the resident size, which is shared out in the
 * order of what is surest to have been touched:
 *
 *     1. the live data
 *     2. the rest of the heap, as far as live data has ever filled it
 *     3. what malloc has given out
 *     4. the rest of the heap
 *
 * What is left is unaccounted for, as are the pages of code and of mapped files. */
#include "analysis/footprint.h"

#include <assert.h>

#define AMOUNT_LIMIT (INT64_C(1) << 58) /* so that sums of a made-up cache's values fit */

bool footprint_is_known(const struct profile *profile)
{
    return profile->snapshots.count > 0 && profile_counter_in_role(profile, COUNTER_RESIDENT_SIZE);
}

/* A reader puts them first unless the program took the sampler over. */
const struct metric *footprint_live_metric(const struct profile *profile)
{
    const struct metric *live = profile_metric_in_role(profile, ROLE_LIVE_BYTES);
    return live == &profile->metrics[0] || !profile->traits.watches_process ? live : NULL;
}

static int64_t within(int64_t value, int64_t most)
{
    if (value < 0)
        return 0;
    return value < most ? value : most;
}

static int64_t counter_at(const struct profile *profile, enum counter_role role, size_t snapshot)
{
    const struct counter *counter = profile_counter_in_role(profile, role);
    if (!counter || snapshot >= counter->values.count)
        return 0;
    return within(counter->values.items[snapshot], AMOUNT_LIMIT);
}

static int64_t total_at(const struct metric *metric, size_t snapshot)
{
    return metric ? within(metric->totals[snapshot], AMOUNT_LIMIT) : 0;
}

/* Gives a part as much of what it wants as is left. */
static void share_out(struct footprint_point *point, enum footprint_part part, int64_t wanted,
                      int64_t *left)
{
    int64_t share = within(wanted, *left);
    point->parts[part] += share;
    *left -= share;
}

bool footprint_make(struct footprint *footprint, const struct profile *profile, struct error *err)
{
    assert(footprint_is_known(profile));
    const struct metric *live_metric = footprint_live_metric(profile);
    const struct metric *native_metric = profile_metric_in_role(profile, ROLE_NATIVE_BYTES);
    size_t count = profile->snapshots.count;
    *footprint = (struct footprint){
        .knows = {live_metric, profile_counter_in_role(profile, COUNTER_HEAP_SIZE), native_metric,
                  true},
        .points = array_new(count, sizeof *footprint->points),
        .count = count,
        .peak_bytes = counter_at(profile, COUNTER_RESIDENT_PEAK, count - 1),
    };
    if (!footprint->points)
        return error_memory(err);

    int64_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t live = total_at(live_metric, i);
        int64_t native = total_at(native_metric, i);
        int64_t heap = counter_at(profile, COUNTER_HEAP_SIZE, i);
        heap += counter_at(profile, COUNTER_HEAP_RESERVE, i);
        filled = within(filled > live ? filled : live, heap);

        struct footprint_point *point = &footprint->points[i];
        point->resident = counter_at(profile, COUNTER_RESIDENT_SIZE, i);
        point->claimed = (heap > live ? heap : live) + native;
        int64_t files = within(counter_at(profile, COUNTER_RESIDENT_FILES, i), point->resident);
        int64_t left = point->resident - files;
        share_out(point, FOOTPRINT_LIVE, live, &left);
        share_out(point, FOOTPRINT_HEAP, filled - live, &left);
        share_out(point, FOOTPRINT_NATIVE, native, &left);
        share_out(point, FOOTPRINT_HEAP, heap - (filled > live ? filled : live), &left);
        point->parts[FOOTPRINT_OTHER] = files + left;

        if (point->resident < footprint->points[footprint->largest].resident)
            continue;
        footprint->largest = i;
        footprint->absent = live - point->parts[FOOTPRINT_LIVE];
        footprint->absent += native - point->parts[FOOTPRINT_NATIVE];
    }
    return true;
}

void footprint_free(struct footprint *footprint)
{
    free(footprint->points);
    *footprint = (struct footprint){0};
}
