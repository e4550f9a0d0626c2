#include <string.h>

#include "base/parallel.h"
#include "query/history.h"
#include "query/inclusive.h"

/* Raw sums for each term and group. */
struct group_sums {
    struct plan plan;
    int64_t *values[TERM_LIMIT];
    int64_t *others[TERM_LIMIT]; /* inverted: of the stacks that end there; or else inclusive */
    bool inclusive;
};

static void add_values(const struct term *term, int64_t *values, int64_t *ending)
{
    const struct selection *selection = term->selection;
    for (size_t i = 0; i < term->count; i++) {
        selection_prefetch_rows(selection, term->changes + i, term->count - i);
        struct change change = term->changes[i];
        uint32_t row = selection_row(selection, change.node);
        if (row == NO_GROUP)
            continue;
        values[row] += change.delta;
        if (selection->inverted && selection->inverted[change.node] & ROW_ENDS_STACK)
            ending[row] += change.delta;
    }
}

static bool add_inclusive(struct group_sums *work, size_t index, struct error *err)
{
    const struct term *term = &work->plan.terms[index];
    struct classes groups = {NULL, work->plan.table->groups.count, GROUP_END};
    struct sums *sums = sums_acquire(term, err);
    bool ok =
        sums && inclusive_add(term, sums, groups, work->values[index], work->others[index], err);
    sums_release(sums);
    return ok;
}

static bool count_term(void *context, size_t index, struct error *err)
{
    struct group_sums *work = context;
    if (work->inclusive)
        return add_inclusive(work, index, err);
    add_values(&work->plan.terms[index], work->values[index], work->others[index]);
    return true;
}

static void free_sums(struct group_sums *work)
{
    for (size_t i = 0; i < TERM_LIMIT; i++) {
        free(work->values[i]);
        free(work->others[i]);
        work->values[i] = work->others[i] = NULL;
    }
}

static bool count_up(struct group_sums *work, struct error *err)
{
    const struct plan *plan = &work->plan;
    size_t count = plan->table->groups.count;
    free_sums(work);
    for (size_t i = 0; i < TERM_LIMIT; i++) {
        work->values[i] = array_new(count, sizeof(int64_t));
        work->others[i] = array_new(count, sizeof(int64_t));
        if (!work->values[i] || !work->others[i])
            return error_memory(err);
    }
    return parallel_run(count_term, work, plan->term_count, err);
}

static struct row make_row(const struct group_sums *work, size_t group)
{
    const struct plan *plan = &work->plan;
    int64_t values[] = {work->values[0][group], work->values[1][group]};
    int64_t others[] = {work->others[0][group], work->others[1][group]};
    struct row row = {
        .group = &plan->table->groups.items[group],
        .value = plan_value(plan, values),
        .old = plan_old_value(plan, values),
    };
    row.self = plan->query.inverted ? plan_value(plan, others) : row.value;
    row.total = work->inclusive && group != GROUP_END ? plan_value(plan, others) : row.value;
    return row;
}

static int compare_sizes(int64_t a, int64_t b)
{
    return (llabs(a) < llabs(b)) - (llabs(a) > llabs(b));
}

static int by_name(const void *left, const void *right)
{
    const struct group *a = ((const struct row *)left)->group,
                       *b = ((const struct row *)right)->group;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->key, b->key);
}

static int by_total(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = compare_sizes(a->total, b->total);
    order = order ? order : compare_sizes(a->value, b->value);
    return order ? order : by_name(left, right);
}

static int by_value(const void *left, const void *right)
{
    int order =
        compare_sizes(((const struct row *)left)->value, ((const struct row *)right)->value);
    return order ? order : by_total(left, right);
}

static int by_self(const void *left, const void *right)
{
    int order = compare_sizes(((const struct row *)left)->self, ((const struct row *)right)->self);
    return order ? order : by_total(left, right);
}

static bool make_rows(const struct group_sums *work, struct top *top, struct error *err)
{
    static int (*const orders[])(const void *, const void *) = {[SORT_VALUE] = by_value,
                                                                [SORT_SELF] = by_self,
                                                                [SORT_TOTAL] = by_total,
                                                                [SORT_NAME] = by_name};
    const struct query *query = &work->plan.query;
    ARRAY(struct row) rows = {0};
    int64_t total[TERM_LIMIT] = {0};
    for (size_t group = 0; group < work->plan.table->groups.count; group++) {
        total[0] += work->values[0][group];
        total[1] += work->values[1][group];
        if (!(work->values[0][group] | work->values[1][group] | work->others[0][group] |
              work->others[1][group]))
            continue;
        struct row row = make_row(work, group);
        bool wanted = (row.value || row.total || row.self || row.old) &&
                      (!query->search || strcasestr(row.group->name, query->search));
        if (wanted && !array_push(&rows, row)) {
            array_free(&rows);
            return error_memory(err);
        }
    }
    top->summary = plan_summary(&work->plan, total);
    top->rows = rows.items;
    top->available = rows.count;
    top->count = query->limit && query->limit < rows.count ? query->limit : rows.count;
    array_sort_first(rows.items, rows.count, top->count, sizeof *rows.items, orders[query->sort]);
    return true;
}

static bool choose_spark_times(const struct profile *profile, size_t wanted, tick_list *axis)
{
    const double *times = profile->ticks.items;
    size_t last = profile->ticks.count - 1, count = wanted <= last ? wanted : last + 1;
    if (!array_reserve(axis, count))
        return false;
    for (size_t i = 0; i + 1 < count; i++) {
        double time = times[0] + (times[last] - times[0]) * (double)i / (double)(count - 1);
        axis->items[axis->count++] = count > last ? i : (uint32_t)profile_tick_at(profile, time);
    }
    axis->items[axis->count++] = last;
    return true;
}

static bool add_sparks(const struct plan *plan, struct top *top, struct error *err)
{
    const struct profile *profile = plan->sides[0].selection.profile;
    const struct metric *metric = plan->summary.metric;
    if (!plan->query.spark || !profile->ticks.count || metric->kind == METRIC_WHOLE_RUN)
        return true;
    tick_list axis = {0};
    size_t group_count = plan->table->groups.count;
    uint32_t *layer_of_group = array_new(group_count, sizeof *layer_of_group);
    const struct series *series = plan->sides[0].series;
    uint32_t *rows =
        history_rows(&plan->sides[0].selection, series->changes.items, series->changes.count, err);
    bool ok = rows && layer_of_group && choose_spark_times(profile, plan->query.spark, &axis) &&
              (top->sparks = array_new(top->count * axis.count, sizeof *top->sparks));
    if (ok) {
        memset(layer_of_group, 0xFF, group_count * sizeof *layer_of_group);
        top->spark_count = axis.count;
        for (size_t i = 0; i < top->count; i++) {
            layer_of_group[top->rows[i].group - plan->table->groups.items] = i;
            top->rows[i].spark = top->sparks + i * axis.count;
        }
        history_fill(plan, rows, &axis, layer_of_group, top->count, top->sparks);
        for (size_t i = 0; i < top->count * axis.count; i++)
            top->sparks[i] = metric_scale(metric, top->sparks[i]);
    }
    free(rows);
    free(layer_of_group);
    array_free(&axis);
    return ok || error_memory(err);
}

/* The metric that counts the very samples on which another rests; NULL if there is none. */
static const struct metric *sample_metric(const struct profile *profile,
                                          const struct metric *metric)
{
    enum metric_source source = metric->source;
    if (source == SOURCE_LIVE_BLOCKS)
        source = SOURCE_LIVE_SAMPLES;
    else if (source == SOURCE_ALLOCATED_BLOCKS || source == SOURCE_SAMPLE_LIFETIMES)
        source = SOURCE_ALLOCATED;
    for (size_t i = 0; source != SOURCE_SERIES && i < profile->metric_count; i++)
        if (profile->metrics[i].source == source)
            return &profile->metrics[i];
    return NULL;
}

/* In a difference, a row rests on the side that has more. */
static bool add_samples(struct group_sums *work, struct top *top, struct error *err)
{
    struct plan *plan = &work->plan;
    const struct metric *metric =
        sample_metric(plan->sides[0].selection.profile, top->summary.metric);
    if (metric && metric != top->summary.metric &&
        (!plan_change_metric(plan, metric->name, err) || !count_up(work, err)))
        return false;
    for (struct row *row = top->rows; row < top->rows + top->count; row++) {
        size_t group = row->group - plan->table->groups.items;
        int64_t *const *sums = row->value || row->old ? work->values : work->others;
        int64_t now = llabs(sums[0][group]), before = llabs(sums[1][group]);
        row->samples = !metric ? -1 : now > before ? now : before;
        row->few_samples = metric && row->samples < FEW_SAMPLES;
    }
    return true;
}

bool query_top(struct engine *engine, const struct query *query, struct top *top, struct error *err)
{
    struct group_sums work = {.inclusive = !query->inverted && !query->path.count};
    *top = (struct top){0};
    bool ok = plan_open(&work.plan, engine, query, PLAN_ROWS, err) && count_up(&work, err) &&
              make_rows(&work, top, err) &&
              (!top->count || (add_sparks(&work.plan, top, err) && add_samples(&work, top, err)));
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
