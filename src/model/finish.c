/* profile_finish(): from what a reader left to what the cache and the engine rely on. */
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
    if (tree != 0)
        return;
    for (size_t i = 0; i < profile->blocks.count; i++)
        profile->blocks.items[i].node = moved[profile->blocks.items[i].node];
    for (size_t i = 0; i < profile->spans.count; i++)
        profile->spans.items[i].node = moved[profile->spans.items[i].node];
}

static bool finish_trees(struct profile *profile, struct error *err)
{
    for (unsigned i = 0; i < PROFILE_TREE_COUNT; i++) {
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

static bool add_to_axis(tick_list *axis, int64_t tick)
{
    bool is_new = !axis->count || tick > axis->items[axis->count - 1];
    return tick < 0 || !is_new || array_push(axis, (uint32_t)tick);
}

bool profile_choose_axis(const struct profile *profile, int64_t first, int64_t last, size_t steps,
                         int64_t peak, tick_list *axis, struct error *err)
{
    const double *times = profile->ticks.items;
    bool ok = true, all = last - first <= (int64_t)steps;
    for (int64_t tick = first; all && tick <= last; tick++)
        ok = ok && add_to_axis(axis, tick);
    for (size_t step = 0; !all && step <= steps; step++) {
        double time = times[first] + (times[last] - times[first]) * (double)step / (double)steps;
        int64_t tick = step == 0 ? first : step == steps ? last : profile_tick_at(profile, time);
        tick = tick < last ? tick : last;
        ok = ok && (peak < first || peak > tick || add_to_axis(axis, peak)) &&
             add_to_axis(axis, tick);
    }
    return ok || error_memory(err);
}

static bool add_up(const struct profile *profile, struct metric *metric, struct error *err)
{
    const struct series *series = &metric->series;
    metric->totals = array_new(profile->snapshots.count, sizeof *metric->totals);
    if (!metric->totals)
        return error_memory(err);
    int64_t sum = 0;
    size_t done = 0;
    for (size_t i = 0; i <= profile->snapshots.count; i++) {
        bool at_end = i == profile->snapshots.count;
        uint32_t tick = at_end ? NO_TICK : profile->snapshots.items[i];
        for (; done < series->changes.count && series->changes.items[done].tick <= tick; done++)
            sum += series->changes.items[done].delta;
        *(at_end ? &metric->final : &metric->totals[i]) = metric_scale(metric, sum);
    }
    return true;
}

static bool finish_axis(struct profile *profile, struct error *err)
{
    int64_t last = (int64_t)profile->ticks.count - 1;
    if (last >= 0 && profile->metrics[0].kind == METRIC_LEVEL)
        profile->peak_tick = series_peak(&profile->metrics[0].series, NULL);
    return profile->snapshots.count ||
           profile_choose_axis(profile, 0, last, AXIS_STEPS, profile->peak_tick,
                               &profile->snapshots, err);
}

static bool finish_metric(struct profile *profile, size_t index, struct error *err)
{
    struct metric *metric = &profile->metrics[index];
    bool derived = metric->source != SOURCE_SERIES;
    bool ok = (derived ? blocks_derive(profile, metric->source, &(struct block_filter){0},
                                       &metric->series, err)
                       : series_sort(&metric->series, profile->ticks.count, err)) &&
              series_check_sums(&metric->series, metric, err) &&
              (index > 0 || finish_axis(profile, err)) && add_up(profile, metric, err);
    if (derived)
        array_free(&metric->series.changes); /* profile_need() derives it when a query wants it */
    return ok;
}

bool profile_finish(struct profile *profile, struct error *err)
{
    if (!finish_times(profile, err) || !finish_trees(profile, err))
        return false;
    /* The first metric decides the time axis. Of the others, none needs deriving for its totals. */
    for (size_t i = 0; i < profile->metric_count; i++)
        if ((i == 0 || profile->metrics[i].source == SOURCE_SERIES) &&
            !finish_metric(profile, i, err))
            return false;
    if (profile->word_bytes > 0 && !blocks_add_up(profile, 1, err))
        return false;
    profile->has_spans = profile->spans.count > 0;
    return true;
}
