#include "answer/top.h"

#include <assert.h>
#include <string.h>

#include "answer/call_sites.h"
#include "answer/inclusive.h"
#include "answer/sparks.h"
#include "base/parallel.h"
#include "base/text.h"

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
    struct call_tally calls; /* empty unless the rows get their calls */
};

struct next_group_sums {
    const struct term *term;
    int64_t *values, *ending, *calls;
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

static bool add_by_next_step(void *context, const struct change *changes, size_t count,
                             struct error *err)
{
    (void)err;
    const struct next_group_sums sums = *(const struct next_group_sums *)context;
    const struct drilldown drilldown = *sums.term->drilldown;
    for (size_t i = 0; i < count; i++) {
        drilldown_prefetch(&drilldown, changes + i, count - i);
        struct next_step next = drilldown_next_step(&drilldown, changes[i].node);
        if (next.group == NO_GROUP)
            continue;
        sums.values[next.group] += changes[i].delta;
        if (next.group != GROUP_END)
            sums.calls[next.step] += changes[i].delta;
    }
    return true;
}

static bool add_up_term(void *context, size_t index, struct error *err)
{
    struct group_sums *work = context;
    const struct term *term = &work->plan.terms[index];
    if (!work->is_inclusive) {
        struct pass pass = term_pass(term);
        struct next_group_sums sums = {term, work->values[index], work->others[index],
                                       work->calls.of_step[index]};
        return pass_run(&pass, sums.calls ? add_by_next_step : add_by_next_group, &sums, err);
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
    row->old_self = row->old;
    row->old_total = row->old;
    if (plan->query.inverted) {
        row->self = plan_value(plan, others);
        row->old_self = plan_old_value(plan, others);
    }
    if (work->is_inclusive && group != GROUP_END) {
        row->total = plan_value(plan, others);
        row->old_total = plan_old_value(plan, others);
    }

    if (!row->value && !row->old && !row->self && !row->total)
        return false; /* what it had was rounded away */
    return !plan->query.search || group_matches(row->group, plan->query.search);
}

static int compare_sizes(int64_t a, int64_t b)
{
    return (llabs(a) < llabs(b)) - (llabs(a) > llabs(b));
}

static int by_name(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = text_compare_naturally(a->group->name, b->group->name);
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
    top->count = rows.count;
    size_t shown = query_limited(query, rows.count);
    array_sort_first(rows.items, rows.count, shown, sizeof *rows.items, orders[query->sort]);
    top_cut(top, shown);
    return true;
}

void top_cut(struct top *top, size_t count)
{
    while (top->count > count) {
        const struct row *row = &top->rows[--top->count];
        top->rest.value += row->value;
        top->rest.self += row->self;
        top->rest.old += row->old;
    }
}

static bool add_calls(struct group_sums *work, struct top *top, struct error *err)
{
    struct call_site *sites = call_tally_choose(&work->calls, &work->plan, err);
    if (!sites)
        return false;
    for (size_t i = 0; i < top->count; i++)
        top->rows[i].call = sites[top->rows[i].group - work->plan.table->groups.items];
    free(sites);
    call_tally_free(&work->calls);
    return true;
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
    const struct query *query = &work->plan.query;
    bool has_callers = query->path.count > 0 && !query->inverted;
    top->has_calls = has_callers && query->by != BY_SITE && query->by != BY_LINE;
    if (top->has_calls && !call_tally_init(&work->calls, &work->plan, err))
        return false;
    if (!add_up(work, err) || !make_rows(work, top, err))
        return false;
    if (top->count == 0)
        return true;
    assert(top->rows);
    if (top->has_calls && !add_calls(work, top, err))
        return false;
    /* In any other table, a row's total is its value. */
    if (!sparks_add(&work->plan, query->spark_total && work->is_inclusive, top, err))
        return false;
    return add_samples(work, top, err); /* last, since it may change the plan's metric */
}

bool query_top(struct engine *engine, const struct query *query, struct top *top, struct error *err)
{
    *top = (struct top){0};
    if (query->sort == SORT_LONGEST)
        return error_usage(err, "only the calls of timings and of the timeline sort by longest");
    struct group_sums work = {.is_inclusive = query_is_flat(query)};
    bool ok = plan_open(&work.plan, engine, query, PLAN_DRILLDOWN, err);
    if (ok)
        ok = make_table(&work, top, err);
    free_sums(&work);
    call_tally_free(&work.calls);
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
