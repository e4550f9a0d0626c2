/* A chart is made from what each group gains between the times of its axis. How high each group
 * gets chooses the layers, and the gains are then added up into those. */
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
    instant_list axis;
    gain_list gains;
    ARRAY(struct ranked) ranking;
};

/* The first tick from `first` on at which the selected stacks' total is highest. */
static bool find_peak(const struct charting *work, int64_t first, int64_t *peak, struct error *err)
{
    const struct side *side = &work->plan.sides[SIDE_MAIN];
    *peak = plan_known_peak(side, side->metric);
    if (work->plan.path.groups.count == 0 && *peak >= first && *peak <= side->tick)
        return true;
    struct pass pass = plan_side_pass(side);
    pass.sift = drilldown_sift;
    pass.sift_context = &side->drilldown;
    return pass_find_peak(&pass, first, peak, err);
}

/* The profile's snapshots, and the selection's peak if it lies between two of them. */
static bool use_snapshots(const struct profile *profile, int64_t peak, instant_list *axis,
                          struct error *err)
{
    if (!array_reserve(axis, profile->snapshots.count + 1))
        return error_memory(err);
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        const struct axis_point *snapshot = &profile->snapshots.items[i];
        if (i && peak > snapshot[-1].tick && peak < snapshot->tick) {
            struct instant *instant = &axis->items[axis->count++];
            instant->tick = peak;
            if (!instants_find_times(profile, instant, 1, err))
                return false;
        }
        axis->items[axis->count++] =
            (struct instant){.tick = snapshot->tick, .time = snapshot->time};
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

    int64_t first = side->from_tick < 0 ? 0 : side->from_tick;
    int64_t peak = -1;
    if (side->metric->kind == METRIC_LEVEL && !find_peak(work, first, &peak, err))
        return false;
    if (!query_is_range(query) && !query->points && profile->snapshots.count <= WHOLE_AXIS_LIMIT)
        return use_snapshots(profile, peak, &work->axis, err);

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
    for (size_t i = 0; i < work->gains.count; i++) {
        const struct gain *gain = &work->gains.items[i];
        sums[gain->group] += gain->amount;
        raise_to(&highest[gain->group], llabs(sums[gain->group]));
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
    over_time_fill(&work->gains, chart->count, layer_of_group, chart->layer_count, chart->values);
    free(layer_of_group);

    for (size_t point = 0; point < chart->count; point++) {
        chart->ticks[point] = work->axis.items[point].tick;
        chart->times[point] = work->axis.items[point].time;
        scale_point(chart, point);
    }
    return true;
}

static bool make_chart(struct charting *work, struct chart *chart, struct error *err)
{
    if (!choose_times(work, err))
        return false;
    if (!over_time_gains(&work->plan, &work->axis, &work->gains, err))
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
    array_free(&work.gains);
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
