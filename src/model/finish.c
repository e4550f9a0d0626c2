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
    const struct metric *first = &profile->metrics[0];
    int64_t last = (int64_t)profile->ticks.count - 1;
    if (last >= 0 && first->kind == METRIC_LEVEL) {
        if (first->source == SOURCE_SERIES)
            profile->peak_tick = series_peak(&first->series, NULL);
        else if (!blocks_find_peak(profile, first->source, &profile->peak_tick, err))
            return false;
    }
    return profile->snapshots.count ||
           profile_choose_axis(profile, 0, last, AXIS_STEPS, profile->peak_tick,
                               &profile->snapshots, err);
}

bool profile_add_up(struct profile *profile, struct error *err)
{
    struct metric *metric, *end = profile->metrics + profile->metric_count;
    if (!finish_times(profile, err))
        return false;
    for (metric = profile->metrics; metric < end; metric++)
        if (!series_sort(&metric->series, profile->ticks.count, err) ||
            !series_check_sums(&metric->series, metric, err))
            return false;
    if (!finish_axis(profile, err))
        return false;
    for (metric = profile->metrics; metric < end; metric++)
        if (metric->source == SOURCE_SERIES && !add_up(profile, metric, err))
            return false;
    return !profile->word_bytes || blocks_add_up(profile, err);
}

bool profile_finish(struct profile *profile, struct error *err)
{
    profile->has_spans = profile->spans.count > 0;
    bool added_up = profile->metrics[0].totals;
    return finish_trees(profile, err) && (added_up || profile_add_up(profile, err));
}
