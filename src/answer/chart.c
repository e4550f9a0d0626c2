/* A chart is made from what each group gains between the times of its axis. How high each group
 * gets chooses the layers, and the gains are then added up into those. */
#include "answer/chart.h"

#include <math.h>
#include <string.h>

#include "answer/over_time.h"

#define DEFAULT_POINTS 500
#define WHOLE_AXIS_LIMIT 2000 /* more snapshots than this are thinned */

struct ranked {
    const struct group *group;
    int64_t highest;
};

/* What is worked out for each side. */
struct run {
    const struct side *side;
    instant_list axis;
    size_t first_within, end_within; /* the points of the axis that are in the stretch */
    gain_list gains;
};

struct charting {
    struct plan plan;
    struct run runs[SIDE_LIMIT];
    ARRAY(struct ranked) ranking;
};

/* The first tick from `first` on at which the selected stacks' total is highest. */
static bool find_peak(const struct side *side, int64_t first, int64_t *peak, struct error *err)
{
    *peak = plan_known_peak(side, side->metric);
    if (side->drilldown.path->groups.count == 0 && *peak >= first && *peak <= side->tick)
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

/* The times from one tick to the side's last. */
static bool choose_within(const struct query *query, struct run *run, int64_t first,
                          struct error *err)
{
    const struct side *side = run->side;
    const struct profile *profile = side->profile;
    if (first > side->tick)
        return true;
    int64_t peak = -1;
    if (side->metric->kind == METRIC_LEVEL && !find_peak(side, first, &peak, err))
        return false;
    if (!query_is_range(query) && !query->points && profile->snapshots.count <= WHOLE_AXIS_LIMIT)
        return use_snapshots(profile, peak, &run->axis, err);

    size_t points = query->points ? query->points : DEFAULT_POINTS;
    size_t steps = (size_t)(side->tick - first) + 1;
    if (steps > points)
        steps = points > 2 ? points - 2 : 1; /* the far end and the peak come on top of these */
    return profile_choose_axis(profile, first, side->tick, steps, peak, &run->axis, err);
}

/* A stretch that is given by a time starts at the last tick up to then, which may lie before it. */
static bool skip_earlier_tick(const struct plan *plan, const struct side *side, int64_t *first,
                              struct error *err)
{
    struct moment from = plan->query.from;
    bool is_base = side == &plan->sides[SIDE_BASE];
    bool is_index = from.kind == MOMENT_TICK || from.kind == MOMENT_SNAPSHOT;
    if (side->from_tick < 0 || !(from.kind == MOMENT_TIME || (is_base && is_index)))
        return true;
    double start = is_index ? plan->summary.from_time : from.time;
    double time;
    if (!profile_time_at(side->profile, *first, &time, err))
        return false;
    if (time < start)
        ++*first;
    return true;
}

static bool add_edges(struct run *run, int64_t first, struct error *err)
{
    const struct profile *profile = run->side->profile;
    instant_list *axis = &run->axis;
    if (!array_reserve(axis, 2))
        return error_memory(err);
    if (first > 0) {
        memmove(axis->items + 1, axis->items, axis->count * sizeof *axis->items);
        axis->items[0] = (struct instant){.tick = first - 1};
        axis->count++;
        run->first_within++;
        run->end_within++;
        if (!instants_find_times(profile, axis->items, 1, err))
            return false;
    }
    struct instant after = {.tick = run->side->tick + 1};
    if (after.tick >= (int64_t)profile_tick_count(profile))
        return true;
    if (!instants_find_times(profile, &after, 1, err))
        return false;
    axis->items[axis->count++] = after;
    return true;
}

static bool choose_times(const struct plan *plan, struct run *run, struct error *err)
{
    const struct side *side = run->side;
    if (side->metric->kind == METRIC_WHOLE_RUN)
        return true;
    int64_t first = side->from_tick < 0 ? 0 : side->from_tick;
    if (plan->query.edges && !skip_earlier_tick(plan, side, &first, err))
        return false;
    if (!choose_within(&plan->query, run, first, err))
        return false;
    run->end_within = run->axis.count;
    return !plan->query.edges || add_edges(run, first, err);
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
static void measure_groups(const struct run *run, size_t count, int64_t *sums, int64_t *highest)
{
    memset(sums, 0, count * sizeof *sums);
    bool only_rises = run->side->metric->kind == METRIC_RUNNING_TOTAL;
    for (size_t i = 0; i < run->gains.count; i++) {
        const struct gain *gain = &run->gains.items[i];
        sums[gain->group] += gain->amount;
        raise_to(&highest[gain->group], llabs(sums[gain->group]));
    }
    for (size_t i = 0; only_rises && i < count; i++)
        highest[i] = llabs(sums[i]);
}

/* Two runs may differ in their sample rates, so the base's counts are taken to the profile's. */
static int64_t highest_of_both(const struct plan *plan, int64_t highest, int64_t base_highest)
{
    if (base_highest == 0)
        return highest;
    double ratio = plan->sides[SIDE_BASE].metric->scale / plan->sides[SIDE_MAIN].metric->scale;
    raise_to(&highest, (int64_t)fmin(ceil((double)base_highest * ratio), (double)SUM_LIMIT));
    return highest;
}

static bool rank_groups(struct charting *work, struct error *err)
{
    const struct group_table *table = work->plan.table;
    size_t count = table->groups.count;
    if (!array_reserve(&work->ranking, count))
        return error_memory(err);
    int64_t *sums = array_new((1 + work->plan.side_count) * count, sizeof *sums);
    if (!sums)
        return error_memory(err);
    int64_t *highest = sums + count;
    for (size_t side = 0; side < work->plan.side_count; side++)
        measure_groups(&work->runs[side], count, sums, highest + side * count);
    for (size_t i = 0; i < count; i++) {
        struct ranked ranked = {&table->groups.items[i], highest[i]};
        if (work->plan.side_count == 2)
            ranked.highest = highest_of_both(&work->plan, highest[i], highest[count + i]);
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

static bool fill_chart(const struct charting *work, const struct run *run, struct chart *chart,
                       struct error *err)
{
    const struct group *groups = work->plan.table->groups.items;
    size_t shown = query_limited(&work->plan.query, work->ranking.count);
    bool has_other = shown < work->ranking.count;
    chart->metric = run->side->metric;
    chart->count = run->axis.count;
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
    over_time_fill(&run->gains, chart->count, layer_of_group, chart->layer_count, chart->values);
    free(layer_of_group);

    for (size_t point = 0; point < chart->count; point++) {
        chart->ticks[point] = run->axis.items[point].tick;
        chart->times[point] = run->axis.items[point].time;
        scale_point(chart, point);
    }

    chart->has_peak = run->first_within < run->end_within;
    chart->peak = chart->has_peak ? run->first_within : 0;
    for (size_t point = run->first_within; point < run->end_within; point++)
        if (chart->totals[point] > chart->totals[chart->peak])
            chart->peak = point;
    return true;
}

static bool make_chart(struct charting *work, struct chart *chart, struct error *err)
{
    const struct plan *plan = &work->plan;
    for (size_t side = 0; side < plan->side_count; side++) {
        struct run *run = &work->runs[side];
        run->side = &plan->sides[side];
        if (!choose_times(plan, run, err))
            return false;
        if (!over_time_gains(plan, side, &run->axis, &run->gains, err))
            return false;
    }
    if (!rank_groups(work, err))
        return false;
    if (!fill_chart(work, &work->runs[SIDE_MAIN], chart, err))
        return false;
    if (plan->side_count == 1)
        return true;
    chart->base = calloc(1, sizeof *chart->base);
    if (!chart->base)
        return error_memory(err);
    return fill_chart(work, &work->runs[SIDE_BASE], chart->base, err);
}

bool query_chart(struct engine *engine, const struct query *query, struct chart *chart,
                 struct error *err)
{
    *chart = (struct chart){0};
    struct query stretch = *query;
    stretch.at.kind = MOMENT_END;
    struct charting work = {0};
    unsigned flags = query->both ? PLAN_DRILLDOWN : PLAN_DRILLDOWN | PLAN_NO_BASE;
    bool ok = plan_open(&work.plan, engine, &stretch, flags, err);
    if (ok)
        ok = make_chart(&work, chart, err);
    plan_close(&work.plan);
    for (size_t side = 0; side < SIDE_LIMIT; side++) {
        array_free(&work.runs[side].gains);
        array_free(&work.runs[side].axis);
    }
    array_free(&work.ranking);
    if (!ok)
        chart_free(chart);
    return ok;
}

static void free_arrays(struct chart *chart)
{
    free(chart->times);
    free(chart->ticks);
    free(chart->totals);
    free(chart->layers);
    free(chart->values);
}

void chart_free(struct chart *chart)
{
    free_arrays(chart);
    if (chart->base)
        free_arrays(chart->base);
    free(chart->base);
    *chart = (struct chart){0};
}
