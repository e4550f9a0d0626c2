#include "query/plan.h"

#include <inttypes.h>

#include "base/parallel.h"

/* The series of a metric under the query's block filter. NULL on failure. */
static const struct series *find_series(struct profile *profile, const struct metric *metric,
                                        const struct query *query, struct series *derived,
                                        struct error *err)
{
    const char *option = block_filter_in_use(&query->blocks);
    if (!option)
        return profile_need(profile, PART_SERIES, metric - profile->metrics, err) ? &metric->series
                                                                                  : NULL;
    if (metric->source == SOURCE_SERIES) {
        error_request(err,
                      "the filter --%s needs the history of single blocks, which only memtrace "
                      "records; this is a %s profile",
                      option, profile->format);
        return NULL;
    }
    bool ok = profile_need(profile, PART_BLOCKS, 0, err) &&
              blocks_derive(profile, metric->source, &query->blocks, derived, err) &&
              metric_check_series(metric, derived, err);
    return ok ? derived : NULL;
}

static bool choose_metric(struct side *side, struct profile *profile, const char *name,
                          const struct query *query, struct error *err)
{
    array_free(&side->derived.changes);
    side->metric = profile_find_metric(profile, name);
    if (!side->metric)
        return error_request(err, "this %s profile has no metric '%s'", profile->format, name);
    side->series = find_series(profile, side->metric, query, &side->derived, err);
    return side->series;
}

int64_t plan_known_peak(const struct selection *selection, const struct metric *level)
{
    const struct profile *profile = selection->profile;
    bool is_whole = !selection->kept && !block_filter_in_use(&selection->query->blocks);
    return is_whole && level == profile->metrics && profile->peak_tick != NO_TICK
               ? (int64_t)profile->peak_tick
               : -1;
}

/* A running total peaks at its end, which nobody asks about: it takes the peak of the heap. */
static bool find_peak(const struct side *side, int64_t *tick, struct error *err)
{
    const struct selection *selection = &side->selection;
    struct profile *profile = selection->profile;
    const struct metric *level =
        side->metric->kind == METRIC_LEVEL ? side->metric : profile->metrics;
    if (level->kind != METRIC_LEVEL || level->tree != side->metric->tree || !profile->ticks.count)
        return true;
    int64_t known = plan_known_peak(selection, level);
    if (known >= 0) {
        *tick = known;
        return true;
    }
    struct series derived = {0};
    const struct series *series =
        level == side->metric ? side->series
                              : find_series(profile, level, selection->query, &derived, err);
    if (series)
        *tick = series_peak(series, selection->kept);
    array_free(&derived.changes);
    return series;
}

static bool find_snapshot(const struct profile *profile, int64_t index, int64_t *tick,
                          struct error *err)
{
    size_t count = profile->snapshots.count;
    if (!count)
        return error_request(err, "there is no snapshot %" PRId64 ": the profile has none", index);
    if (index < 0 || (size_t)index >= count)
        return error_request(err, "snapshot %" PRId64 " is out of range: the profile has 0 to %zu",
                             index, count - 1);
    *tick = profile->snapshots.items[index];
    return true;
}

static bool find_tick(const struct side *side, struct moment moment, enum moment_kind fallback,
                      int64_t *tick, struct error *err)
{
    const struct profile *profile = side->selection.profile;
    *tick = (int64_t)profile->ticks.count - 1;
    switch (moment.kind == MOMENT_DEFAULT ? fallback : moment.kind) {
    case MOMENT_PEAK:
        return find_peak(side, tick, err);
    case MOMENT_SNAPSHOT:
        return find_snapshot(profile, moment.index, tick, err);
    case MOMENT_START:
        *tick = -1;
        return true;
    case MOMENT_TIME:
        *tick = profile_tick_at(profile, moment.time);
        return true;
    case MOMENT_TICK:
        *tick = moment.index < *tick ? moment.index : *tick;
        return true;
    default:
        return true;
    }
}

static bool find_moments(struct side *side, const struct query *query, bool compares,
                         struct error *err)
{
    side->from_tick = -1;
    if (side->metric->kind == METRIC_WHOLE_RUN) {
        side->tick = (int64_t)side->selection.profile->ticks.count - 1;
        return true;
    }
    bool wants_peak = side->metric->kind == METRIC_LEVEL && !compares;
    if (!query_is_range(query))
        return find_tick(side, query->at, wants_peak ? MOMENT_PEAK : MOMENT_END, &side->tick, err);
    struct moment to = query->to.kind == MOMENT_DEFAULT ? query->at : query->to;
    if (!find_tick(side, query->from, MOMENT_START, &side->from_tick, err) ||
        !find_tick(side, to, MOMENT_END, &side->tick, err))
        return false;
    return side->from_tick <= side->tick || error_request(err, "the range ends before it starts");
}

/* The changes after one tick, up to and including another. */
static struct term make_term(const struct plan *plan, const struct side *side, int64_t after,
                             int64_t last)
{
    const struct series *series = side->series;
    bool timed = side->metric->kind != METRIC_WHOLE_RUN;
    size_t first = timed ? series_count_before(series, after + 1) : 0;
    size_t end = timed ? series_count_before(series, last + 1) : series->changes.count;
    return (struct term){
        .selection = &side->selection,
        .metric = side->metric,
        .changes = end ? series->changes.items + first : NULL,
        .count = end - first,
        .is_signed = first && side->metric->kind == METRIC_LEVEL,
        .store = series == &side->derived ? NULL : plan->store,
    };
}

static void make_terms(struct plan *plan)
{
    const struct side *side = &plan->sides[0];
    if (plan->side_count == 1 && plan->summary.is_range && side->metric->kind == METRIC_LEVEL) {
        plan->terms[0] = make_term(plan, side, -1, side->tick);
        plan->terms[1] = make_term(plan, side, -1, side->from_tick);
        plan->term_count = 2;
    } else {
        for (size_t i = 0; i < plan->side_count; i++)
            plan->terms[i] = make_term(plan, &side[i], side[i].from_tick, side[i].tick);
        plan->term_count = plan->side_count;
    }
}

static double time_of(const struct profile *profile, int64_t tick)
{
    return tick < 0 ? 0 : profile->ticks.items[tick];
}

static void summarise(struct plan *plan)
{
    const struct side *side = &plan->sides[0];
    const struct profile *profile = side->selection.profile;
    bool timed = side->metric->kind != METRIC_WHOLE_RUN;
    plan->summary = (struct summary){
        .metric = side->metric,
        .tick = side->tick,
        .time = timed ? time_of(profile, side->tick) : profile->duration,
        .is_range = timed && query_is_range(&plan->query),
        .from_tick = side->from_tick,
        .from_time = time_of(profile, side->from_tick),
    };
    make_terms(plan);
    plan->summary.is_difference = plan->term_count == 2;
}

static bool find_path(struct plan *plan, struct error *err)
{
    const text_list *keys = &plan->query.path;
    struct path *path = &plan->path;
    if (plan->query.fold)
        path->first_index = array_new(plan->table->groups.count, sizeof *path->first_index);
    if (!array_reserve(&path->groups, keys->count) || (plan->query.fold && !path->first_index))
        return error_memory(err);
    for (size_t i = 0; i < keys->count; i++) {
        uint32_t group = group_table_find(plan->table, keys->items[i], err);
        if (group == NO_GROUP)
            return false;
        path->groups.items[path->groups.count++] = group;
        if (path->first_index && !path->first_index[group])
            path->first_index[group] = i + 1;
    }
    return true;
}

struct warm_up {
    struct plan *plan;
    struct engine *engine;
    const struct metric *metric;
};

/* The first query of a cache waits for its stacks and for its groups, which need not take turns. */
static bool warm_up_job(void *context, size_t index, struct error *err)
{
    struct warm_up *work = context;
    if (index == 0)
        return choose_metric(&work->plan->sides[0], engine_profile(work->engine),
                             work->metric->name, &work->plan->query, err);
    work->plan->table = engine_groups(work->engine, work->plan->query.by, err);
    return work->plan->table;
}

static bool open_side(struct plan *plan, size_t index, struct engine *engine, unsigned flags,
                      struct error *err)
{
    struct side *side = &plan->sides[index];
    return selection_open(&side->selection, engine, index, side->metric->tree, &plan->query,
                          &plan->path, err) &&
           (!(flags & PLAN_ROWS) || selection_prepare_rows(&side->selection, err)) &&
           find_moments(side, &plan->query, plan->side_count == 2, err);
}

bool plan_open(struct plan *plan, struct engine *engine, const struct query *query, unsigned flags,
               struct error *err)
{
    struct profile *base = flags & PLAN_NO_BASE ? NULL : engine_base(engine);
    *plan =
        (struct plan){.query = *query, .store = engine_sums(engine), .side_count = base ? 2 : 1};
    struct warm_up work = {plan, engine, engine_metric(engine, query, err)};
    if (!work.metric || !parallel_run(warm_up_job, &work, 2, err) || !find_path(plan, err) ||
        !open_side(plan, 0, engine, flags, err))
        return false;
    if (base && (!choose_metric(&plan->sides[1], base, work.metric->name, query, err) ||
                 !open_side(plan, 1, engine, flags, err)))
        return error_prefix(err, "the base");
    summarise(plan);
    return true;
}

bool plan_change_metric(struct plan *plan, const char *name, struct error *err)
{
    for (size_t i = 0; i < plan->side_count; i++) {
        struct side *side = &plan->sides[i];
        const struct metric *before = side->metric;
        if (!choose_metric(side, side->selection.profile, name, &plan->query, err))
            return false;
        if (side->metric->tree != before->tree)
            return error_request(err, "%s and %s have different stacks", name, before->name);
    }
    make_terms(plan);
    return true;
}

void plan_close(struct plan *plan)
{
    for (size_t i = 0; i < SIDE_LIMIT; i++) {
        selection_close(&plan->sides[i].selection);
        array_free(&plan->sides[i].derived.changes);
    }
    array_free(&plan->path.groups);
    free(plan->path.first_index);
}

int64_t plan_old_value(const struct plan *plan, const int64_t raw[TERM_LIMIT])
{
    return plan->term_count == 2 ? metric_scale(plan->terms[1].metric, raw[1]) : 0;
}

int64_t plan_value(const struct plan *plan, const int64_t raw[TERM_LIMIT])
{
    return metric_scale(plan->terms[0].metric, raw[0]) - plan_old_value(plan, raw);
}

struct summary plan_summary(const struct plan *plan, const int64_t raw[TERM_LIMIT])
{
    struct summary summary = plan->summary;
    summary.total = plan_value(plan, raw);
    summary.old_total = plan_old_value(plan, raw);
    return summary;
}
