#include <string.h>

#include "query/history.h"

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
    uint32_t *rows;      /* for each change */
    tick_list axis;
    ARRAY(struct ranked) ranking;
};

/* The first tick from `first` on at which the selected stacks' total is highest. */
static int64_t find_peak(const struct charting *work, int64_t first)
{
    const struct side *side = &work->plan.sides[0];
    int64_t known = plan_known_peak(&side->selection, side->metric);
    if (!work->plan.path.groups.count && known >= first && known <= side->tick)
        return known;
    const struct change *changes = work->changes;
    size_t opening = series_count_before(side->series, first + 1);
    int64_t sum = 0, highest = 0, peak = first;
    for (size_t i = 0; i < work->change_count; i++) {
        sum += work->rows[i] == NO_GROUP ? 0 : changes[i].delta;
        if (i < opening) {
            highest = sum;
        } else if (sum > highest &&
                   (i + 1 == work->change_count || changes[i + 1].tick != changes[i].tick)) {
            highest = sum;
            peak = changes[i].tick;
        }
    }
    return peak;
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
    const struct side *side = &work->plan.sides[0];
    const struct query *query = &work->plan.query;
    const struct profile *profile = side->selection.profile;
    if (side->metric->kind == METRIC_WHOLE_RUN || side->tick < 0)
        return true;
    work->changes = side->series->changes.items;
    work->change_count = series_count_before(side->series, side->tick + 1);
    work->rows = history_rows(&side->selection, work->changes, work->change_count, err);
    if (!work->rows)
        return false;
    int64_t first = side->from_tick < 0 ? 0 : side->from_tick;
    int64_t peak = side->metric->kind == METRIC_LEVEL ? find_peak(work, first) : -1;
    if (!query_is_range(query) && !query->points && profile->snapshots.count <= WHOLE_AXIS_LIMIT)
        return use_snapshots(profile, peak, &work->axis) || error_memory(err);
    size_t points = query->points ? query->points : DEFAULT_POINTS;
    size_t ticks = (size_t)(side->tick - first) + 1;
    /* Both ends and the peak come on top of the steps between them. */
    size_t steps = ticks <= points ? ticks : points > 2 ? points - 2 : 1;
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
    const struct side *side = &work->plan.sides[0];
    bool only_rises = side->metric->kind == METRIC_RUNNING_TOTAL;
    const uint32_t *rows = work->rows;
    const struct change *changes = work->changes;
    for (size_t point = 0, first = 0; point < work->axis.count; point++) {
        size_t end = series_count_before(side->series, work->axis.items[point] + INT64_C(1));
        for (size_t i = first; i < end; i++)
            if (rows[i] != NO_GROUP)
                sums[rows[i]] += changes[i].delta;
        for (size_t i = first; !only_rises && i < end; i++)
            if (rows[i] != NO_GROUP)
                raise_to(&highest[rows[i]], llabs(sums[rows[i]]));
        first = end;
    }
    for (size_t i = 0; only_rises && i < work->plan.table->groups.count; i++)
        highest[i] = llabs(sums[i]);
}

static bool rank_groups(struct charting *work, struct error *err)
{
    const struct group_table *table = work->plan.table;
    size_t count = table->groups.count;
    int64_t *sums = array_new(2 * count, sizeof *sums);
    bool ok = sums && array_reserve(&work->ranking, count);
    if (ok) {
        int64_t *highest = sums + count;
        measure_groups(work, sums, highest);
        for (size_t i = 0; i < count; i++)
            if (highest[i])
                work->ranking.items[work->ranking.count++] =
                    (struct ranked){&table->groups.items[i], highest[i]};
        qsort(work->ranking.items, work->ranking.count, sizeof(struct ranked), by_height);
    }
    free(sums);
    return ok || error_memory(err);
}

/* The total is scaled as a whole, and the last layer takes what rounding leaves of it. */
static void scale_point(struct chart *chart, size_t point)
{
    int64_t raw = 0, shown = 0;
    for (size_t i = 0; i < chart->layer_count; i++)
        raw += chart->layers[i].values[point];
    chart->totals[point] = metric_scale(chart->metric, raw);
    for (size_t i = 0; i < chart->layer_count; i++) {
        int64_t *value = &chart->layers[i].values[point];
        int64_t left = chart->totals[point] - shown, own = metric_scale(chart->metric, *value);
        *value = i + 1 == chart->layer_count || (own > left && left >= 0) ? left : own;
        shown += *value;
    }
    if (chart->totals[point] > chart->totals[chart->peak])
        chart->peak = point;
}

static void fill_chart(const struct charting *work, size_t shown, uint32_t *layer_of_group,
                       struct chart *chart)
{
    const struct group *groups = work->plan.table->groups.items;
    memset(layer_of_group, 0xFF, work->plan.table->groups.count * sizeof *layer_of_group);
    for (size_t i = 0; i < work->ranking.count; i++)
        layer_of_group[work->ranking.items[i].group - groups] = i < shown ? i : shown;
    for (size_t i = 0; i < chart->layer_count; i++)
        chart->layers[i] =
            (struct layer){i < shown ? work->ranking.items[i].group : &groups[GROUP_OTHER],
                           chart->values + i * chart->count};
    history_fill(&work->plan, work->rows, &work->axis, layer_of_group, chart->layer_count,
                 chart->values);
    for (size_t point = 0; point < chart->count; point++) {
        chart->ticks[point] = work->axis.items[point];
        chart->times[point] =
            work->plan.sides[0].selection.profile->ticks.items[chart->ticks[point]];
        scale_point(chart, point);
    }
}

static bool make_chart(const struct charting *work, struct chart *chart, struct error *err)
{
    size_t limit = work->plan.query.limit, ranked = work->ranking.count;
    size_t shown = limit && limit < ranked ? limit : ranked;
    chart->metric = work->plan.summary.metric;
    chart->count = work->axis.count;
    chart->layer_count = shown + (shown < ranked);
    chart->times = array_new(chart->count, sizeof *chart->times);
    chart->ticks = array_new(chart->count, sizeof *chart->ticks);
    chart->totals = array_new(chart->count, sizeof *chart->totals);
    chart->layers = array_new(chart->layer_count, sizeof *chart->layers);
    chart->values = array_new(chart->layer_count * chart->count, sizeof *chart->values);
    uint32_t *layer_of_group = array_new(work->plan.table->groups.count, sizeof *layer_of_group);
    bool ok = chart->times && chart->ticks && chart->totals && chart->layers && chart->values &&
              layer_of_group;
    if (ok)
        fill_chart(work, shown, layer_of_group, chart);
    free(layer_of_group);
    return ok || error_memory(err);
}

bool query_chart(struct engine *engine, const struct query *query, struct chart *chart,
                 struct error *err)
{
    struct query stretch = *query;
    stretch.at.kind = MOMENT_END;
    struct charting work = {0};
    *chart = (struct chart){0};
    bool ok = plan_open(&work.plan, engine, &stretch, PLAN_ROWS | PLAN_NO_BASE, err) &&
              choose_times(&work, err) && rank_groups(&work, err) && make_chart(&work, chart, err);
    plan_close(&work.plan);
    free(work.rows);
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
