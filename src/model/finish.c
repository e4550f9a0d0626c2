/* profile_finish(): from what a reader left to what the cache and the engine rely on. */
#include <assert.h>
#include <math.h>

#include "model/profile.h"

#define AXIS_STEPS 500

static void renumber_nodes(struct profile *profile, unsigned tree, const uint32_t *moved)
{
    for (size_t i = 0; i < profile->metric_count; i++) {
        struct series *series = &profile->metrics[i].series;
        for (size_t j = 0; profile->metrics[i].tree == tree && j < series->changes.count; j++)
            series->changes.items[j].node = moved[series->changes.items[j].node];
    }
    if (tree != MAIN_TREE)
        return;
    for (size_t i = 0; i < profile->blocks.count; i++)
        profile->blocks.items[i].node = moved[profile->blocks.items[i].node];
    for (size_t i = 0; i < profile->spans.count; i++)
        profile->spans.items[i].node = moved[profile->spans.items[i].node];
}

static bool finish_trees(struct profile *profile, struct error *err)
{
    for (unsigned i = 0; i < profile->tree_count; i++) {
        uint32_t *moved;
        if (!tree_finish(&profile->trees[i], &moved, err))
            return false;
        if (moved)
            renumber_nodes(profile, i, moved);
        free(moved);
    }
    return true;
}

static bool finish_times(struct profile *profile, struct error *err)
{
    const double *times = profile->ticks.items;
    size_t count = profile->ticks.count;
    if (count >= NO_TICK)
        return error_set(err, "the events are past the limit of 2^32 moments");
    for (size_t i = 0; i < count; i++)
        if (!profile_is_time(times[i]) || (i && times[i] < times[i - 1]))
            return error_set(err, "moment %zu has the impossible time %g", i, times[i]);
    for (size_t i = 0; i < profile->events.count; i++)
        if (!profile_is_time(profile->events.items[i].time))
            return error_set(err, "event %zu has an impossible time", i);
    if (!profile_is_time(profile->duration))
        profile->duration = 0;
    if (count)
        profile->duration = fmax(profile->duration, times[count - 1]);
    return true;
}

/* The axis only rises, so a tick that is not after its last is left out. */
static void add_to_axis(tick_list *axis, int64_t tick)
{
    if (tick < 0)
        return;
    if (axis->count > 0 && tick <= axis->items[axis->count - 1])
        return;
    assert(axis->count < axis->capacity);
    axis->items[axis->count++] = (uint32_t)tick;
}

bool profile_choose_axis(const struct profile *profile, int64_t first, int64_t last, size_t steps,
                         int64_t peak, tick_list *axis, struct error *err)
{
    assert(axis->count == 0);
    if (!array_reserve(axis, steps + 2)) /* both ends of each step, and the peak */
        return error_memory(err);
    if (last - first <= (int64_t)steps) {
        for (int64_t tick = first; tick <= last; tick++)
            add_to_axis(axis, tick);
        return true;
    }

    const double *times = profile->ticks.items;
    add_to_axis(axis, first);
    for (size_t step = 1; step <= steps; step++) {
        double time = times[first] + (times[last] - times[first]) * (double)step / (double)steps;
        int64_t tick = profile_tick_at(profile, time);
        if (tick > last || step == steps)
            tick = last;
        if (peak <= tick)
            add_to_axis(axis, peak);
        add_to_axis(axis, tick);
    }
    return true;
}

/* Sets the totals of a metric that has a series of its own. */
static bool add_up(const struct profile *profile, struct metric *metric, struct error *err)
{
    metric->totals = array_new(profile->snapshots.count, sizeof *metric->totals);
    if (!metric->totals)
        return error_memory(err);
    const struct change *changes = metric->series.changes.items;
    size_t count = metric->series.changes.count;
    size_t done = 0;
    int64_t sum = 0;
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        while (done < count && changes[done].tick <= profile->snapshots.items[i])
            sum += changes[done++].delta;
        metric->totals[i] = metric_scale(metric, sum);
    }
    while (done < count)
        sum += changes[done++].delta;
    metric->final = metric_scale(metric, sum);
    return true;
}

static bool find_peak(struct profile *profile, struct error *err)
{
    const struct metric *first = &profile->metrics[0];
    if (profile->ticks.count == 0 || first->kind != METRIC_LEVEL)
        return true;
    if (first->source != SOURCE_SERIES)
        return blocks_find_peak(profile, first->source, &profile->peak_tick, err);
    profile->peak_tick = series_peak(&first->series, NULL);
    return true;
}

bool profile_add_up(struct profile *profile, struct error *err)
{
    assert(profile->metric_count > 0);
    if (!finish_times(profile, err))
        return false;
    for (size_t i = 0; i < profile->metric_count; i++) {
        struct metric *metric = &profile->metrics[i];
        if (!series_sort(&metric->series, profile->ticks.count, err))
            return false;
        if (!metric_check_series(metric, &metric->series, err))
            return false;
    }
    if (!find_peak(profile, err))
        return false;
    if (profile->snapshots.count == 0) {
        int64_t last = (int64_t)profile->ticks.count - 1;
        if (!profile_choose_axis(profile, 0, last, AXIS_STEPS, profile->peak_tick,
                                 &profile->snapshots, err))
            return false;
    }
    for (size_t i = 0; i < profile->metric_count; i++) {
        struct metric *metric = &profile->metrics[i];
        if (metric->source == SOURCE_SERIES && !add_up(profile, metric, err))
            return false;
    }
    if (profile->traits.has_blocks)
        return blocks_add_up(profile, err);
    return true;
}

bool profile_finish(struct profile *profile, struct error *err)
{
    assert(profile->metric_count > 0);
    profile->traits.has_spans = profile->spans.count > 0;
    if (!finish_trees(profile, err))
        return false;
    bool reader_added_up = profile->metrics[0].totals != NULL;
    if (reader_added_up)
        return true;
    return profile_add_up(profile, err);
}
