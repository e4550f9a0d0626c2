#include "present/chart_rules.h"

#include <assert.h>

#include "analysis/leaks.h"

#define HEAP_RATIO_LIMIT 3 /* of the heap's peak to that of the live bytes */

double chart_axis_start(const struct profile *profile)
{
    if (leaks_can_judge(profile) || profile->ticks.count == 0)
        return 0;
    double first = profile->ticks.items[0];
    return first < profile->duration ? first : 0;
}

void chart_even_steps(const struct profile *profile, const int64_t *values, size_t count,
                      int64_t *steps, size_t width)
{
    assert(count <= profile->snapshots.count);
    const struct axis_point *snapshots = profile->snapshots.items;
    double start = chart_axis_start(profile);
    double length = count ? snapshots[count - 1].time - start : 0;
    size_t next = 0;
    for (size_t step = 0; step < width; step++) {
        double end = start + length * (double)(step + 1) / (double)width;
        bool is_last = step + 1 == width;
        size_t first = next;
        steps[step] = next ? values[next - 1] : 0;
        for (; next < count && (is_last || snapshots[next].time <= end); next++)
            if (next == first || values[next] > steps[step])
                steps[step] = values[next];
    }
}

const struct counter *chart_heap_counter(const struct profile *profile, const struct metric *metric,
                                         const struct query *query)
{
    if (metric->role != ROLE_LIVE_BYTES)
        return NULL;
    if (!query_takes_every_stack(query) || block_filter_in_use(&query->blocks))
        return NULL;
    return profile_counter_in_role(profile, COUNTER_HEAP_SIZE);
}

struct heap_line chart_heap_line(const struct profile *profile, const struct query *query,
                                 const struct chart *chart)
{
    struct heap_line line = {0};
    if (chart->count == 0)
        return line;
    line.counter = chart_heap_counter(profile, chart->metric, query);
    if (!line.counter)
        return line;

    for (size_t i = 0; i < line.counter->values.count; i++) {
        int64_t tick = profile->snapshots.items[i].tick;
        if (tick < chart->ticks[0] || tick > chart->ticks[chart->count - 1])
            continue;
        if (line.counter->values.items[i] > line.peak)
            line.peak = line.counter->values.items[i];
    }
    int64_t highest = 0; /* the edges of a stretch may be above its peak */
    for (size_t i = 0; i < chart->count; i++)
        if (chart->totals[i] > highest)
            highest = chart->totals[i];
    line.is_drawn = line.peak / HEAP_RATIO_LIMIT <= highest;
    return line;
}
