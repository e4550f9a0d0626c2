#include "query/plan.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "base/parallel.h"

#define BEFORE_ALL_TICKS (-1)

/* ---- The metric ---- */

static bool choose_metric(struct side *side, const char *name, const struct query *query,
                          struct error *err)
{
    struct profile *profile = side->profile;
    side->metric = profile_find_metric(profile, name);
    if (!side->metric)
        return error_request(err, "this %s profile has no metric '%s'", profile->format, name);
    const char *option = block_filter_in_use(&query->blocks);
    if (option && side->metric->source == SOURCE_SERIES && profile->traits.watches_process)
        return error_request(err, "the filter --%s needs single blocks, which %s does not have",
                             option, name);
    if (option && side->metric->source == SOURCE_SERIES)
        return error_request(err,
                             "the filter --%s needs the history of single blocks, which only "
                             "recordings and memtrace traces have; this is a %s profile",
                             option, profile->format);
    return profile_need(profile, PART_SERIES, side->metric - profile->metrics, err);
}

struct pass plan_side_pass(const struct side *side)
{
    return (struct pass){
        .profile = side->profile,
        .metric = side->metric,
        .filter = &side->selection.query->blocks,
        .after = BEFORE_ALL_TICKS,
        .last = side->tick,
    };
}

/* ---- The moments ---- */

static int64_t last_tick(const struct profile *profile)
{
    return (int64_t)profile_tick_count(profile) - 1;
}

int64_t plan_known_peak(const struct side *side, const struct metric *level)
{
    const struct profile *profile = side->profile;
    if (level != &profile->metrics[0] || profile->peak_tick == NO_TICK)
        return -1;
    if (side->selection.kept || block_filter_in_use(&side->selection.query->blocks))
        return -1;
    return profile->peak_tick;
}

/* A running total peaks at its end, which nobody asks about, so it takes the peak of the profile's
 * first metric. Where that is no level over the same stacks, the peak is the end after all. */
static bool find_peak(const struct side *side, int64_t *tick, struct error *err)
{
    struct profile *profile = side->profile;
    const struct metric *level = side->metric;
    if (level->kind != METRIC_LEVEL)
        level = &profile->metrics[0];
    const struct metric *native = profile_metric_in_role(profile, ROLE_NATIVE_BYTES);
    if (native && source_is_native(side->metric->source))
        level = native;
    if (level->kind != METRIC_LEVEL || level->tree != side->metric->tree ||
        profile_tick_count(profile) == 0) {
        *tick = last_tick(profile);
        return true;
    }

    *tick = plan_known_peak(side, level);
    if (*tick >= 0)
        return true;

    struct pass pass = plan_side_pass(side);
    pass.metric = level;
    pass.last = last_tick(profile);
    pass.sift = selection_sift;
    pass.sift_context = &side->selection;
    return pass_find_peak(&pass, 0, tick, err);
}

static bool find_largest(const struct side *side, int64_t *tick, struct error *err)
{
    *tick = last_tick(side->profile);
    if (side->metric->kind != METRIC_LEVEL || *tick < 0)
        return true;
    if (side->drilldown.path->groups.count == 0)
        return find_peak(side, tick, err);

    struct pass pass = plan_side_pass(side);
    pass.last = *tick;
    pass.sift = drilldown_sift;
    pass.sift_context = &side->drilldown;
    return pass_find_peak(&pass, 0, tick, err);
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
    *tick = profile->snapshots.items[index].tick;
    return true;
}

static bool find_tick(const struct side *side, struct moment moment, enum moment_kind by_default,
                      int64_t *tick, struct error *err)
{
    const struct profile *profile = side->profile;
    if (moment.kind == MOMENT_DEFAULT)
        moment.kind = by_default;
    switch (moment.kind) {
    case MOMENT_PEAK:
        return find_peak(side, tick, err);
    case MOMENT_LARGEST:
        return find_largest(side, tick, err);
    case MOMENT_SNAPSHOT:
        return find_snapshot(profile, moment.index, tick, err);
    case MOMENT_START:
        *tick = BEFORE_ALL_TICKS;
        break;
    case MOMENT_TIME:
        if (!query_check_axis(moment.unit, profile->time_unit, err))
            return false;
        return profile_tick_at(profile, moment.time, tick, err);
    case MOMENT_TICK:
        *tick = moment.index < last_tick(profile) ? moment.index : last_tick(profile);
        break;
    case MOMENT_END:
    case MOMENT_DEFAULT:
        *tick = last_tick(profile);
        break;
    }
    return true;
}

/* The tick of the base that has the time of one of the profile's. Several events can share a time,
 * so if the base has that time at that very tick, as a copy of the profile does, the tick stays. */
static bool translate_tick(const struct profile *profile, const struct profile *base, int64_t *tick,
                           struct error *err)
{
    if (*tick == BEFORE_ALL_TICKS)
        return true;
    double time;
    if (!profile_time_at(profile, *tick, &time, err))
        return false;
    int64_t latest;
    if (!profile_tick_at(base, time, &latest, err))
        return false;
    if (*tick < latest) {
        double base_time;
        if (!profile_time_at(base, *tick, &base_time, err))
            return false;
        if (base_time == time)
            return true;
    }
    *tick = latest;
    return true;
}

/* Ticks and snapshots are counted in the profile, also for the base. */
static bool find_side_tick(const struct plan *plan, const struct side *side, struct moment moment,
                           enum moment_kind by_default, int64_t *tick, struct error *err)
{
    const struct side *main_side = &plan->sides[SIDE_MAIN];
    bool is_index = moment.kind == MOMENT_TICK || moment.kind == MOMENT_SNAPSHOT;
    if (side != main_side && (is_index || moment.kind == MOMENT_TIME) &&
        !query_check_same_axis(main_side->profile->time_unit, side->profile->time_unit, err))
        return false;
    if (side == main_side || !is_index)
        return find_tick(side, moment, by_default, tick, err);
    if (!find_tick(main_side, moment, by_default, tick, err))
        return false;
    return translate_tick(main_side->profile, side->profile, tick, err);
}

static bool asks_for_largest(const struct query *query)
{
    return query->at.kind == MOMENT_LARGEST || query->from.kind == MOMENT_LARGEST ||
           query->to.kind == MOMENT_LARGEST;
}

/* Where a range ends: `at` stands in for `to`. */
static struct moment last_moment(const struct query *query)
{
    return query->to.kind == MOMENT_DEFAULT ? query->at : query->to;
}

static bool find_range(const struct plan *plan, struct side *side, struct error *err)
{
    const struct query *query = &plan->query;
    if (!find_side_tick(plan, side, query->from, MOMENT_START, &side->from_tick, err))
        return false;
    if (!find_side_tick(plan, side, last_moment(query), MOMENT_END, &side->tick, err))
        return false;
    if (side->from_tick > side->tick)
        return error_request(err, "the range ends before it starts");
    return true;
}

/* In microseconds. A time counts as it is given, since blocks go on living between two events. */
static bool find_window_end(const struct profile *profile, struct moment moment, int64_t tick,
                            int64_t *end, struct error *err)
{
    double time = 0;
    if (moment.kind == MOMENT_TIME)
        time = fmin(fmax(moment.time, 0), profile->duration);
    else if (tick == last_tick(profile))
        time = profile->duration;
    else if (tick != BEFORE_ALL_TICKS && !profile_time_at(profile, tick, &time, err))
        return false;
    *end = llround(fmin(time * 1e6, 0x1p62));
    return true;
}

/* Byte-seconds can be counted in any part of the run. The other metrics of the whole run are totals
 * without times. */
static bool find_part_of_run(const struct plan *plan, struct side *side, struct error *err)
{
    const struct query *query = &plan->query;
    const struct profile *profile = side->profile;
    if (!find_range(plan, side, err))
        return false;
    if (side->metric->source != SOURCE_SAMPLE_LIFETIMES) {
        bool is_whole = side->from_tick == BEFORE_ALL_TICKS && side->tick == last_tick(profile);
        if (is_whole && last_moment(query).kind != MOMENT_PEAK)
            return true;
        return error_request(err,
                             "the profile has %s only as a total for the whole run, and not at "
                             "moments: leave out --at, --snapshot, --from and --to",
                             side->metric->name);
    }

    struct window *window = &side->window;
    if (!find_window_end(profile, query->from, side->from_tick, &window->start, err))
        return false;
    if (!find_window_end(profile, last_moment(query), side->tick, &window->end, err))
        return false;
    if (window->start > window->end)
        return error_request(err, "the range ends before it starts");
    window->given = window->start > 0 || seconds_of(window->end) < profile->duration;
    if (!window->given)
        side->from_tick = BEFORE_ALL_TICKS;
    return true;
}

static bool find_moments(const struct plan *plan, struct side *side, struct error *err)
{
    const struct query *query = &plan->query;
    side->from_tick = BEFORE_ALL_TICKS;
    if (side->metric->kind == METRIC_WHOLE_RUN) {
        side->tick = last_tick(side->profile);
        return !query_cuts_run(query) || find_part_of_run(plan, side, err);
    }
    if (query_is_range(query))
        return find_range(plan, side, err);

    /* Two runs peak at unrelated moments, so they are compared at their ends. */
    bool at_peak = side->metric->kind == METRIC_LEVEL && !engine_base(plan->engine);
    return find_side_tick(plan, side, query->at, at_peak ? MOMENT_PEAK : MOMENT_END, &side->tick,
                          err);
}

/* ---- The terms ---- */

/* The changes after one tick, up to and including another. */
static struct term make_term(const struct plan *plan, const struct side *side, int64_t after,
                             int64_t last)
{
    assert(BEFORE_ALL_TICKS <= after && after <= last);
    struct term term = {
        .selection = &side->selection,
        .drilldown = &side->drilldown,
        .metric = side->metric,
        .after = after,
        .last = last,
        .window = side->window,
    };
    /* A level can only go below 0 if what it had before is left out. */
    term.is_signed = side->metric->kind == METRIC_LEVEL && after != BEFORE_ALL_TICKS;
    if (!block_filter_in_use(&plan->query.blocks) && !side->window.given)
        term.cache = engine_sums(plan->engine);
    return term;
}

struct term plan_side_term(const struct plan *plan, size_t side)
{
    assert(side < plan->side_count);
    return make_term(plan, &plan->sides[side], plan->sides[side].from_tick, plan->sides[side].tick);
}

static void make_terms(struct plan *plan)
{
    const struct side *side = &plan->sides[SIDE_MAIN];
    if (plan->side_count == 2) {
        plan->terms[0] = plan_side_term(plan, SIDE_MAIN);
        plan->terms[1] = plan_side_term(plan, SIDE_BASE);
        plan->term_count = 2;
    } else if (side->metric->kind == METRIC_LEVEL && query_is_range(&plan->query)) {
        plan->terms[0] = make_term(plan, side, BEFORE_ALL_TICKS, side->tick);
        plan->terms[1] = make_term(plan, side, BEFORE_ALL_TICKS, side->from_tick);
        plan->term_count = 2;
    } else {
        plan->terms[0] = plan_side_term(plan, SIDE_MAIN);
        plan->term_count = 1;
    }
}

/* The times of a side's two ticks. */
static bool find_times(const struct side *side, double *from_time, double *time, struct error *err)
{
    if (side->window.given) {
        *from_time = seconds_of(side->window.start);
        *time = seconds_of(side->window.end);
        return true;
    }
    struct instant ends[] = {{.tick = side->from_tick}, {.tick = side->tick}};
    if (!instants_find_times(side->profile, ends, COUNT_OF(ends), err))
        return false;
    *from_time = ends[0].time;
    *time = side->metric->kind == METRIC_WHOLE_RUN ? side->profile->duration : ends[1].time;
    return true;
}

static bool summarise(struct plan *plan, struct error *err)
{
    const struct query *query = &plan->query;
    const struct side *side = &plan->sides[SIDE_MAIN];
    bool has_window = side->window.given || plan->sides[SIDE_BASE].window.given;
    struct summary *summary = &plan->summary;
    *summary = (struct summary){
        .metric = side->metric,
        .tick = side->tick,
        .is_range = query_is_range(query) && (side->metric->kind != METRIC_WHOLE_RUN || has_window),
        .has_window = has_window,
        .from_tick = side->from_tick,
        .is_difference = plan->term_count == 2,
        .has_base = plan->side_count == 2,
        .is_part = !query_takes_every_stack(query) || block_filter_in_use(&query->blocks),
        .is_unknown = !profile_knows(side->profile, side->metric),
    };
    if (!find_times(side, &summary->from_time, &summary->time, err))
        return false;
    if (!summary->has_base) {
        const struct axis_point *first = profile_first_known(side->profile, side->metric);
        summary->is_early = !summary->is_range && first && side->tick < first->tick;
        summary->is_unknown |= summary->is_early;
        return true;
    }
    const struct side *base = &plan->sides[SIDE_BASE];
    summary->is_unknown |= !profile_knows(base->profile, base->metric);
    return find_times(base, &summary->old_from_time, &summary->old_time, err);
}

/* ---- The plan ---- */

enum {
    JOB_SERIES,
    JOB_GROUPS,
    FIRST_JOBS,
};

struct first_work {
    struct plan *plan;
    const char *metric;
};

/* The first query of a cache waits for its stacks to load and for its groups to be named. The two
 * need not take turns. */
static bool run_first_job(void *context, size_t job, struct error *err)
{
    const struct first_work *work = context;
    struct plan *plan = work->plan;
    if (job == JOB_SERIES)
        return choose_metric(&plan->sides[SIDE_MAIN], work->metric, &plan->query, err);
    plan->table = engine_groups(plan->engine, plan->query.by, err);
    return plan->table != NULL;
}

/* The side has its metric already. It takes its moments from `timing`, unless that is NULL. */
static bool open_side(struct plan *plan, size_t index, unsigned flags, const struct plan *timing,
                      struct error *err)
{
    struct side *side = &plan->sides[index];
    if (!engine_select(plan->engine, index, side->metric->tree, &plan->query, &side->selection,
                       err))
        return false;
    side->drilldown = (struct drilldown){.selection = &side->selection, .path = &plan->path};
    if ((flags & PLAN_DRILLDOWN) && !drilldown_prepare(&side->drilldown, err))
        return false;
    if (!timing)
        return find_moments(plan, side, err);
    side->from_tick = timing->sides[index].from_tick;
    side->tick = timing->sides[index].tick;
    side->window = timing->sides[index].window;
    return true;
}

static bool open_plan(struct plan *plan, struct engine *engine, const struct query *query,
                      unsigned flags, const struct plan *timing, struct error *err)
{
    *plan = (struct plan){.query = *query, .engine = engine, .side_count = 1};
    plan->sides[SIDE_MAIN].profile = engine_profile(engine);
    if (engine_base(engine) && !(flags & PLAN_NO_BASE)) {
        plan->sides[SIDE_BASE].profile = engine_base(engine);
        plan->side_count = 2;
    }

    const struct metric *metric = engine_metric(engine, query, err);
    if (!metric)
        return false;
    struct first_work work = {plan, metric->name};
    if (!parallel_run(run_first_job, &work, FIRST_JOBS, err))
        return false;
    if (!path_find(&plan->path, query, plan->table, err))
        return false;
    if (!open_side(plan, SIDE_MAIN, flags, timing, err))
        return false;

    if (plan->side_count == 2) {
        if (!choose_metric(&plan->sides[SIDE_BASE], metric->name, query, err))
            return error_prefix(err, "the base");
        if (!open_side(plan, SIDE_BASE, flags, timing, err))
            return error_prefix(err, "the base");
    }

    make_terms(plan);
    return summarise(plan, err);
}

bool plan_open(struct plan *plan, struct engine *engine, const struct query *query, unsigned flags,
               struct error *err)
{
    if (query_starts_anywhere(query) || (query->path.count > 0 && asks_for_largest(query)))
        flags |= PLAN_DRILLDOWN;
    return open_plan(plan, engine, query, flags, NULL, err);
}

bool plan_open_without_path(struct plan *plan, struct engine *engine, const struct query *query,
                            enum grouping by, struct error *err)
{
    struct query pathless = *query;
    pathless.path.count = 0;
    pathless.by = by;
    if (query->path.count == 0 || !asks_for_largest(query))
        return open_plan(plan, engine, &pathless, 0, NULL, err);

    *plan = (struct plan){0};
    struct plan timing;
    bool ok = plan_open(&timing, engine, query, 0, err);
    if (ok)
        ok = open_plan(plan, engine, &pathless, 0, &timing, err);
    plan_close(&timing);
    return ok;
}

bool plan_change_metric(struct plan *plan, const char *name, struct error *err)
{
    for (size_t i = 0; i < plan->side_count; i++) {
        struct side *side = &plan->sides[i];
        const struct metric *before = side->metric;
        if (!choose_metric(side, name, &plan->query, err))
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
        drilldown_close(&plan->sides[i].drilldown);
        selection_close(&plan->sides[i].selection);
    }
    path_free(&plan->path);
}

int64_t plan_old_value(const struct plan *plan, const int64_t raw[TERM_LIMIT])
{
    if (plan->term_count == 1)
        return 0;
    return metric_scale(plan->terms[1].metric, raw[1]);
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
