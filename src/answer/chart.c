/* A chart is made in three passes over the changes. The first finds each change's group. The second
 * finds how high each group gets, which chooses the layers. The third adds up the layers. */
#include "answer/chart.h"

#include <string.h>

#include "answer/over_time.h"

#define DEFAULT_POINTS 500
#define WHOLE_AXIS_LIMIT 2000 /* more snapshots than this are thinned */

struct ranked {
    const struct group *group;
    int64_t highest;
};

struct charting {
    struct plan plan;
    const struct change *changes;
    size_t change_count; /* up to the end of the stretch */
    uint32_t *group_of_change;
    tick_list axis;
    ARRAY(struct ranked) ranking;
};

/* The first tick from `first` on at which the selected stacks' total is highest. */
static int64_t find_peak(const struct charting *work, int64_t first)
{
    const struct side *side = &work->plan.sides[SIDE_MAIN];
    int64_t known = plan_known_peak(side, side->metric);
    if (work->plan.path.groups.count == 0 && known >= first && known <= side->tick)
        return known;

    const struct change *changes = work->changes;
    const uint32_t *groups = work->group_of_change;
    size_t count = work->change_count;
    size_t up_to_first = series_count_before(side->series, first + 1);
    int64_t sum = 0;
    for (size_t i = 0; i < up_to_first; i++)
        sum += groups[i] == NO_GROUP ? 0 : changes[i].delta;

    struct peak_search search = {.sum = sum, .highest = sum, .tick = (uint32_t)first};
    for (size_t i = up_to_first; i < count; i++)
        peak_search_add(&search, changes, i, count, groups[i] != NO_GROUP);
    return search.tick;
}

/* The profile's snapshots, and the selection's peak if it lies between two of them. */
static bool use_snapshots(const struct profile *profile, int64_t peak, tick_list *axis)
{
    if (!array_reserve(axis, profile->snapshots.count + 1))
        return false;
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        uint32_t tick = profile->snapshots.items[i];
        if (i && peak > profile->snapshots.items[i - 1] && peak < tick)
            axis->items[axis->count++] = (uint32_t)peak;
        axis->items[axis->count++] = tick;
    }
    return true;
}

static bool choose_times(struct charting *work, struct error *err)
{
    const struct side *side = &work->plan.sides[SIDE_MAIN];
    const struct query *query = &work->plan.query;
    const struct profile *profile = side->profile;
    if (side->metric->kind == METRIC_WHOLE_RUN || side->tick < 0)
        return true;
    work->changes = side->series->changes.items;
    work->change_count = series_count_before(side->series, side->tick + 1);
    work->group_of_change = over_time_groups(side, work->change_count, err);
    if (!work->group_of_change)
        return false;

    int64_t first = side->from_tick < 0 ? 0 : side->from_tick;
    int64_t peak = side->metric->kind == METRIC_LEVEL ? find_peak(work, first) : -1;
    if (!query_is_range(query) && !query->points && profile->snapshots.count <= WHOLE_AXIS_LIMIT) {
        if (!use_snapshots(profile, peak, &work->axis))
            return error_memory(err);
        return true;
    }

    size_t points = query->points ? query->points : DEFAULT_POINTS;
    size_t steps = (size_t)(side->tick - first) + 1;
    if (steps > points)
        steps = points > 2 ? points - 2 : 1; /* the far end and the peak come on top of these */
    return profile_choose_axis(profile, first, side->tick, steps, peak, &work->axis, err);
}

static int by_height(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->highest != b->highest)
        return a->highest > b->highest ? -1 : 1;
    return strcmp(a->group->key, b->group->key);
}

/* Always stores, since a branch would be mispredicted. */
static void raise_to(int64_t *highest, int64_t value)
{
    *highest = *highest > value ? *highest : value;
}

/* Finds each group's highest value at the times of the axis. A running total's is its last. */
static void measure_groups(const struct charting *work, int64_t *sums, int64_t *highest)
{
    const struct side *side = &work->plan.sides[SIDE_MAIN];
    bool only_rises = side->metric->kind == METRIC_RUNNING_TOTAL;
    const uint32_t *groups = work->group_of_change;
    const struct change *changes = work->changes;
    for (size_t point = 0, first = 0; point < work->axis.count; point++) {
        size_t end = series_count_before(side->series, work->axis.items[point] + INT64_C(1));
        for (size_t i = first; i < end; i++)
            if (groups[i] != NO_GROUP)
                sums[groups[i]] += changes[i].delta;
        for (size_t i = first; !only_rises && i < end; i++)
            if (groups[i] != NO_GROUP)
                raise_to(&highest[groups[i]], llabs(sums[groups[i]]));
        first = end;
    }
    for (size_t i = 0; only_rises && i < work->plan.table->groups.count; i++)
        highest[i] = llabs(sums[i]);
}

static bool rank_groups(struct charting *work, struct error *err)
{
    const struct group_table *table = work->plan.table;
    size_t count = table->groups.count;
    if (!array_reserve(&work->ranking, count))
        return error_memory(err);
    int64_t *sums = array_new(2 * count, sizeof *sums);
    if (!sums)
        return error_memory(err);
    int64_t *highest = sums + count;
    measure_groups(work, sums, highest);
    for (size_t i = 0; i < count; i++) {
        struct ranked ranked = {&table->groups.items[i], highest[i]};
        if (ranked.highest > 0)
            work->ranking.items[work->ranking.count++] = ranked;
    }
    free(sums);
    qsort(work->ranking.items, work->ranking.count, sizeof(struct ranked), by_height);
    return true;
}

/* The total is scaled as a whole, and the last layer takes what rounding leaves of it. */
static void scale_point(struct chart *chart, size_t point)
{
    int64_t raw = 0;
    for (size_t i = 0; i < chart->layer_count; i++)
        raw += chart->layers[i].values[point];
    chart->totals[point] = metric_scale(chart->metric, raw);
    if (chart->totals[point] > chart->totals[chart->peak])
        chart->peak = point;

    int64_t left = chart->totals[point];
    for (size_t i = 0; i < chart->layer_count; i++) {
        int64_t value = metric_scale(chart->metric, chart->layers[i].values[point]);
        bool is_last = i + 1 == chart->layer_count;
        if (is_last || (value > left && left >= 0))
            value = left;
        chart->layers[i].values[point] = value;
        left -= value;
    }
}

static bool fill_chart(const struct charting *work, struct chart *chart, struct error *err)
{
    const struct side *side = &work->plan.sides[SIDE_MAIN];
    const struct group *groups = work->plan.table->groups.items;
    size_t shown = query_limited(&work->plan.query, work->ranking.count);
    bool has_other = shown < work->ranking.count;
    chart->metric = side->metric;
    chart->count = work->axis.count;
    chart->layer_count = has_other ? shown + 1 : shown;
    chart->times = array_new(chart->count, sizeof *chart->times);
    chart->ticks = array_new(chart->count, sizeof *chart->ticks);
    chart->totals = array_new(chart->count, sizeof *chart->totals);
    chart->layers = array_new(chart->layer_count, sizeof *chart->layers);
    chart->values = array_new(chart->layer_count * chart->count, sizeof *chart->values);
    if (!chart->times || !chart->ticks || !chart->totals || !chart->layers || !chart->values)
        return error_memory(err);

    for (size_t i = 0; i < chart->layer_count; i++) {
        chart->layers[i].group = i < shown ? work->ranking.items[i].group : &groups[GROUP_OTHER];
        chart->layers[i].values = chart->values + i * chart->count;
    }
    uint32_t *layer_of_group = over_time_no_layers(work->plan.table);
    if (!layer_of_group)
        return error_memory(err);
    for (size_t i = 0; i < work->ranking.count; i++)
        layer_of_group[work->ranking.items[i].group - groups] = i < shown ? i : shown;
    over_time_fill(side, work->group_of_change, &work->axis, layer_of_group, chart->layer_count,
                   chart->values);
    free(layer_of_group);

    for (size_t point = 0; point < chart->count; point++) {
        uint32_t tick = work->axis.items[point];
        chart->ticks[point] = tick;
        chart->times[point] = side->profile->ticks.items[tick];
        scale_point(chart, point);
    }
    return true;
}

static bool make_chart(struct charting *work, struct chart *chart, struct error *err)
{
    if (!choose_times(work, err))
        return false;
    if (!rank_groups(work, err))
        return false;
    return fill_chart(work, chart, err);
}

bool query_chart(struct engine *engine, const struct query *query, struct chart *chart,
                 struct error *err)
{
    *chart = (struct chart){0};
    struct query stretch = *query;
    stretch.at.kind = MOMENT_END;
    struct charting work = {0};
    bool ok = plan_open(&work.plan, engine, &stretch, PLAN_DRILLDOWN | PLAN_NO_BASE, err);
    if (ok)
        ok = make_chart(&work, chart, err);
    plan_close(&work.plan);
    free(work.group_of_change);
    array_free(&work.axis);
    array_free(&work.ranking);
    if (!ok)
        chart_free(chart);
    return ok;
}

void chart_free(struct chart *chart)
{
    free(chart->times);
    free(chart->ticks);
    free(chart->totals);
    free(chart->layers);
    free(chart->values);
    *chart = (struct chart){0};
}
