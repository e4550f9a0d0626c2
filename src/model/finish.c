/* profile_finish(): from what a reader left to what the cache and the engine rely on. */
#include <assert.h>
#include <math.h>

#include "model/instants.h"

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
    struct block_log *log = profile->log;
    for (size_t i = 0; log && i < log->node_of_stack.count; i++)
        log->node_of_stack.items[i] = moved[log->node_of_stack.items[i]];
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
    double last_time;
    if (!profile_time_at(profile, (int64_t)profile_tick_count(profile) - 1, &last_time, err))
        return false;
    if (profile_tick_count(profile) > 0)
        profile->duration = fmax(profile->duration, last_time);
    return true;
}

static void find_peak(struct profile *profile)
{
    const struct metric *first = &profile->metrics[0];
    if (profile_tick_count(profile) == 0 || first->kind != METRIC_LEVEL)
        return;
    if (first->source != SOURCE_SERIES) {
        profile->peak_tick = log_peak_tick(profile->log, first->source);
        return;
    }
    struct peak_search search = peak_search_start(0, 0);
    peak_search_add(&search, first->series.changes.items, first->series.changes.count);
    profile->peak_tick = peak_search_result(&search);
}

/* The reader's snapshots, or else a choice of ticks, which become the snapshots. */
static bool find_axis(struct profile *profile, instant_list *axis, struct error *err)
{
    for (size_t i = 0; i < profile->snapshots.count; i++)
        if (!array_push(axis, (struct instant){.tick = profile->snapshots.items[i].tick}))
            return error_memory(err);
    if (!instants_find_times(profile, axis->items, axis->count, err))
        return false;
    int64_t last = (int64_t)profile_tick_count(profile) - 1;
    if (axis->count == 0 &&
        !profile_choose_axis(profile, 0, last, AXIS_STEPS, profile->peak_tick, axis, err))
        return false;

    profile->snapshots.count = 0;
    for (size_t i = 0; i < axis->count; i++) {
        struct axis_point snapshot = {axis->items[i].tick, axis->items[i].time};
        if (!array_push(&profile->snapshots, snapshot))
            return error_memory(err);
    }
    return true;
}

static void add_up_series(struct metric *metric, const instant_list *axis)
{
    const struct change *changes = metric->series.changes.items;
    size_t count = metric->series.changes.count;
    size_t done = 0;
    int64_t sum = 0;
    for (size_t i = 0; i < axis->count; i++) {
        while (done < count && changes[done].tick <= axis->items[i].tick)
            sum += changes[done++].delta;
        metric->totals[i] = metric_scale(metric, sum);
    }
    while (done < count)
        sum += changes[done++].delta;
    metric->final = metric_scale(metric, sum);
}

static void add_up_log(struct metric *metric, const struct block_log *log, const instant_list *axis)
{
    if (metric->source == SOURCE_SAMPLE_LIFETIMES) {
        metric->final = metric_scale(metric, (int64_t)log->lifetimes);
        for (size_t i = 0; i < axis->count; i++)
            metric->totals[i] = metric->final;
        return;
    }
    metric->final = metric_scale(metric, amounts_sum(&log->final, metric->source));
    for (size_t i = 0; i < axis->count; i++)
        metric->totals[i] =
            metric_scale(metric, amounts_sum(&axis->items[i].totals, metric->source));
}

static bool add_up(struct profile *profile, const instant_list *axis, struct error *err)
{
    for (size_t i = 0; i < profile->metric_count; i++) {
        struct metric *metric = &profile->metrics[i];
        metric->totals = array_new(axis->count, sizeof *metric->totals);
        if (!metric->totals)
            return error_memory(err);
        if (metric->source == SOURCE_SERIES)
            add_up_series(metric, axis);
        else
            add_up_log(metric, profile->log, axis);
    }
    return true;
}

static bool finish_metric(const struct profile *profile, struct metric *metric, struct error *err)
{
    if (metric->source != SOURCE_SERIES)
        return metric_check_magnitude(metric, profile->log->magnitudes[metric->source], err);
    if (!series_sort(&metric->series, profile_tick_count(profile), err))
        return false;
    return metric_check_series(metric, &metric->series, err);
}

bool profile_add_up(struct profile *profile, struct error *err)
{
    assert(profile->metric_count > 0);
    assert(profile->traits.has_blocks == (profile->log != NULL));
    if (!finish_times(profile, err))
        return false;
    for (size_t i = 0; i < profile->metric_count; i++)
        if (!finish_metric(profile, &profile->metrics[i], err))
            return false;
    find_peak(profile);

    instant_list axis = {0};
    bool ok = find_axis(profile, &axis, err) && add_up(profile, &axis, err);
    array_free(&axis);
    return ok;
}

bool profile_finish(struct profile *profile, struct error *err)
{
    assert(profile->metric_count > 0);
    profile->traits.has_spans = profile->spans.count > 0;
    profile_derive_traits(profile);
    if (!finish_trees(profile, err))
        return false;
    bool reader_added_up = profile->metrics[0].totals != NULL;
    if (reader_added_up)
        return true;
    return profile_add_up(profile, err);
}
