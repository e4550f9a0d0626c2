#include "answer/top.h"

#include <assert.h>
#include <string.h>

#include "answer/inclusive.h"
#include "answer/over_time.h"
#include "base/parallel.h"

/* Raw sums for each term and group. */
struct group_sums {
    struct plan plan;
    /* The table has no path and is not inverted, so that its rows have totals with their callees.
     */
    bool is_inclusive;
    int64_t *values[TERM_LIMIT];
    /* A row's other figure. In an inclusive table that is its total, and in an inverted one the
     * stacks that end there. A table of callers has none. */
    int64_t *others[TERM_LIMIT];
};

struct next_group_sums {
    const struct term *term;
    int64_t *values, *ending;
};

static bool add_by_next_group(void *context, const struct change *changes, size_t count,
                              struct error *err)
{
    (void)err;
    const struct next_group_sums sums = *(const struct next_group_sums *)context;
    const struct drilldown drilldown = *sums.term->drilldown; /* no store can change a copy */
    bool inverted = sums.term->selection->query->inverted;
    for (size_t i = 0; i < count; i++) {
        drilldown_prefetch(&drilldown, changes + i, count - i);
        uint32_t group = drilldown_next_group(&drilldown, changes[i].node);
        if (group == NO_GROUP)
            continue;
        sums.values[group] += changes[i].delta;
        if (inverted && drilldown_next_is_last(&drilldown, changes[i].node))
            sums.ending[group] += changes[i].delta;
    }
    return true;
}

static bool add_up_term(void *context, size_t index, struct error *err)
{
    struct group_sums *work = context;
    const struct term *term = &work->plan.terms[index];
    if (!work->is_inclusive) {
        struct pass pass = term_pass(term);
        struct next_group_sums sums = {term, work->values[index], work->others[index]};
        return pass_run(&pass, add_by_next_group, &sums, err);
    }
    struct sums *sums = sums_acquire(term, err);
    if (!sums)
        return false;
    struct classes groups = {.count = work->plan.table->groups.count, .of_empty = GROUP_END};
    bool ok = inclusive_add(term, sums, groups, work->values[index], work->others[index], err);
    sums_release(sums);
    return ok;
}

static void free_sums(struct group_sums *work)
{
    for (size_t i = 0; i < TERM_LIMIT; i++) {
        free(work->values[i]);
        free(work->others[i]);
        work->values[i] = NULL;
        work->others[i] = NULL;
    }
}

static bool add_up(struct group_sums *work, struct error *err)
{
    size_t count = work->plan.table->groups.count;
    free_sums(work);
    for (size_t i = 0; i < TERM_LIMIT; i++) {
        work->values[i] = array_new(count, sizeof(int64_t));
        work->others[i] = array_new(count, sizeof(int64_t));
        if (!work->values[i] || !work->others[i])
            return error_memory(err);
    }
    return parallel_run(add_up_term, work, work->plan.term_count, err);
}

/* ---- Rows ---- */

/* False if the table has no row for the group. */
static bool make_row(const struct group_sums *work, size_t group, struct row *row)
{
    const struct plan *plan = &work->plan;
    const int64_t values[] = {work->values[0][group], work->values[1][group]};
    const int64_t others[] = {work->others[0][group], work->others[1][group]};
    if (!values[0] && !values[1] && !others[0] && !others[1])
        return false;

    *row = (struct row){
        .group = &plan->table->groups.items[group],
        .value = plan_value(plan, values),
        .old = plan_old_value(plan, values),
    };
    row->self = row->value;
    row->total = row->value;
    if (plan->query.inverted)
        row->self = plan_value(plan, others);
    if (work->is_inclusive && group != GROUP_END)
        row->total = plan_value(plan, others);

    if (!row->value && !row->old && !row->self && !row->total)
        return false; /* what it had was rounded away */
    return !plan->query.search || strcasestr(row->group->name, plan->query.search);
}

static int compare_sizes(int64_t a, int64_t b)
{
    return (llabs(a) < llabs(b)) - (llabs(a) > llabs(b));
}

static int by_name(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = strcmp(a->group->name, b->group->name);
    return order ? order : strcmp(a->group->key, b->group->key);
}

static int by_total(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (llabs(a->total) != llabs(b->total))
        return compare_sizes(a->total, b->total);
    if (llabs(a->value) != llabs(b->value))
        return compare_sizes(a->value, b->value);
    return by_name(left, right);
}

static int by_value(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = compare_sizes(a->value, b->value);
    return order ? order : by_total(left, right);
}

static int by_self(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = compare_sizes(a->self, b->self);
    return order ? order : by_total(left, right);
}

static bool make_rows(const struct group_sums *work, struct top *top, struct error *err)
{
    static int (*const orders[])(const void *, const void *) = {
        [SORT_VALUE] = by_value,
        [SORT_SELF] = by_self,
        [SORT_TOTAL] = by_total,
        [SORT_NAME] = by_name,
    };
    const struct query *query = &work->plan.query;
    ARRAY(struct row) rows = {0};
    int64_t total[TERM_LIMIT] = {0};
    for (size_t group = 0; group < work->plan.table->groups.count; group++) {
        total[0] += work->values[0][group];
        total[1] += work->values[1][group];
        struct row row;
        if (!make_row(work, group, &row))
            continue;
        if (!array_push(&rows, row)) {
            array_free(&rows);
            return error_memory(err);
        }
    }
    top->summary = plan_summary(&work->plan, total);
    top->rows = rows.items;
    top->available = rows.count;
    top->count = query_limited(query, rows.count);
    array_sort_first(rows.items, rows.count, top->count, sizeof *rows.items, orders[query->sort]);
    return true;
}

/* ---- Sparklines ---- */

/* So many ticks at even steps of time, or all if there are no more. */
static bool choose_spark_ticks(const struct profile *profile, size_t wanted, instant_list *axis,
                               struct error *err)
{
    size_t tick_count = profile_tick_count(profile);
    size_t count = wanted < tick_count ? wanted : tick_count;
    if (!array_reserve(axis, count))
        return error_memory(err);
    if (count == tick_count) {
        for (size_t i = 0; i < count; i++)
            axis->items[axis->count++] = (struct instant){.tick = (int64_t)i};
        return true;
    }

    struct instant ends[] = {{.tick = 0}, {.tick = (int64_t)tick_count - 1}};
    if (!instants_find_times(profile, ends, COUNT_OF(ends), err))
        return false;
    for (size_t i = 0; i + 1 < count; i++) {
        double time =
            ends[0].time + (ends[1].time - ends[0].time) * (double)i / (double)(count - 1);
        axis->items[axis->count++] = (struct instant){.time = time};
    }
    if (!instants_find_ticks(profile, axis->items, axis->count, err))
        return false;
    axis->items[axis->count++] = ends[1];
    return true;
}

static bool fill_sparks(const struct plan *plan, const gain_list *gains, size_t points,
                        struct top *top, struct error *err)
{
    top->spark_count = points;
    top->sparks = array_new(top->count * points, sizeof *top->sparks);
    if (!top->sparks)
        return error_memory(err);
    uint32_t *layer_of_group = over_time_no_layers(plan->table);
    if (!layer_of_group)
        return error_memory(err);

    for (size_t i = 0; i < top->count; i++) {
        layer_of_group[top->rows[i].group - plan->table->groups.items] = i;
        top->rows[i].spark = top->sparks + i * points;
    }
    over_time_fill(gains, points, layer_of_group, top->count, top->sparks);
    for (size_t i = 0; i < top->count * points; i++)
        top->sparks[i] = metric_scale(plan->sides[SIDE_MAIN].metric, top->sparks[i]);
    free(layer_of_group);
    return true;
}

static bool add_sparks(const struct plan *plan, struct top *top, struct error *err)
{
    const struct side *side = &plan->sides[SIDE_MAIN];
    if (!plan->query.spark || side->metric->kind == METRIC_WHOLE_RUN)
        return true;
    if (profile_tick_count(side->profile) == 0)
        return true;
    instant_list axis = {0};
    gain_list gains = {0};
    bool ok = choose_spark_ticks(side->profile, plan->query.spark, &axis, err);
    if (ok)
        ok = over_time_gains(plan, &axis, &gains, err);
    if (ok)
        ok = fill_sparks(plan, &gains, axis.count, top, err);
    array_free(&axis);
    array_free(&gains);
    return ok;
}

/* ---- Samples ---- */

/* The metric that counts the very samples on which another rests; NULL if there is none. */
static const struct metric *sample_metric(const struct profile *profile,
                                          const struct metric *metric)
{
    enum metric_source source = metric->source;
    if (source == SOURCE_SERIES)
        return NULL;
    if (source == SOURCE_LIVE_BLOCKS)
        source = SOURCE_LIVE_SAMPLES;
    if (source == SOURCE_ALLOCATED_BLOCKS || source == SOURCE_SAMPLE_LIFETIMES)
        source = SOURCE_ALLOCATED;
    for (size_t i = 0; i < profile->metric_count; i++)
        if (profile->metrics[i].source == source)
            return &profile->metrics[i];
    return NULL;
}

static bool add_samples(struct group_sums *work, struct top *top, struct error *err)
{
    struct plan *plan = &work->plan;
    const struct metric *metric =
        sample_metric(plan->sides[SIDE_MAIN].profile, top->summary.metric);
    if (!metric) {
        for (size_t i = 0; i < top->count; i++)
            top->rows[i].samples = -1;
        return true;
    }
    if (metric != top->summary.metric) {
        if (!plan_change_metric(plan, metric->name, err) || !add_up(work, err))
            return false;
    }

    for (size_t i = 0; i < top->count; i++) {
        struct row *row = &top->rows[i];
        size_t group = row->group - plan->table->groups.items;
        bool has_only_total = !row->value && !row->old;
        int64_t *const *sums = has_only_total ? work->others : work->values;
        /* In a difference, a row rests on the side that has more. */
        int64_t now = llabs(sums[0][group]);
        int64_t before = llabs(sums[1][group]);
        row->samples = now > before ? now : before;
        row->few_samples = row->samples < FEW_SAMPLES;
    }
    return true;
}

/* ---- The table ---- */

static bool make_table(struct group_sums *work, struct top *top, struct error *err)
{
    if (!add_up(work, err) || !make_rows(work, top, err))
        return false;
    if (top->count == 0)
        return true;
    assert(top->rows);
    if (!add_sparks(&work->plan, top, err))
        return false;
    return add_samples(work, top, err); /* last, since it may change the plan's metric */
}

bool query_top(struct engine *engine, const struct query *query, struct top *top, struct error *err)
{
    *top = (struct top){0};
    struct group_sums work = {.is_inclusive = !query->inverted && query->path.count == 0};
    bool ok = plan_open(&work.plan, engine, query, PLAN_DRILLDOWN, err);
    if (ok)
        ok = make_table(&work, top, err);
    free_sums(&work);
    plan_close(&work.plan);
    if (!ok)
        top_free(top);
    return ok;
}

void top_free(struct top *top)
{
    free(top->rows);
    free(top->sparks);
    *top = (struct top){0};
}
