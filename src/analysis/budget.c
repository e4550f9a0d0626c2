/* Each budget is one total, or the leak verdict. An estimate exceeds its budget only if it is over
 * by more than chance would explain, and keeps it only if the profile has the evidence. */
#include "analysis/budget.h"

#include <assert.h>
#include <math.h>

#include "analysis/evidence.h"
#include "analysis/leaks.h"
#include "answer/heap_snapshots.h"
#include "answer/top.h"
#include "answer/total.h"

#define NOISE_ERRORS 3 /* standard errors, which chance passes once in 740 times */

const char *const budget_names[BUDGET_KINDS] = {
    [BUDGET_PEAK] = "max-peak",         [BUDGET_ALLOCATED] = "max-allocated",
    [BUDGET_RESIDENT] = "max-rss",      [BUDGET_LEAKS] = "no-leaks",
    [BUDGET_INCREASE] = "max-increase",
};

static struct verdict *add_verdict(struct verdicts *verdicts, enum budget_kind kind)
{
    assert(verdicts->count < VERDICT_LIMIT);
    struct verdict *verdict = &verdicts->items[verdicts->count++];
    verdict->kind = kind;
    return verdict;
}

static void set_metric(struct verdict *verdict, const struct metric *metric)
{
    verdict->metric = metric;
    verdict->name = metric->name;
    verdict->unit = metric->unit;
}

static void blame(struct verdict *verdict, const struct group *group, int64_t value)
{
    if (value <= 0)
        return;
    if (verdict->blame_count < BLAME_LIMIT) {
        verdict->blamed[verdict->blame_count++] = (struct blame){group, value};
        return;
    }
    verdict->more_count++;
    verdict->more_value += value;
}

static bool find_blame(struct engine *engine, struct query query, struct verdict *verdict,
                       struct error *err)
{
    if (!verdict->is_exceeded)
        return true;
    /* From one build to the next, lines move and functions stay. */
    query.by = verdict->kind == BUDGET_INCREASE ? BY_FUNCTION : BY_LINE;
    query.user_code = true;
    query.limit = 0;
    struct top top;
    if (!query_top(engine, &query, &top, err))
        return false;
    for (size_t i = 0; i < top.count; i++)
        blame(verdict, top.rows[i].group, top.rows[i].value);
    top_free(&top);
    return true;
}

static bool measure_plan(const struct plan *plan, struct verdict *verdict, struct error *err)
{
    struct summary summary;
    if (!total_of_plan(plan, &summary, err))
        return false;
    set_metric(verdict, summary.metric);
    verdict->value = summary.total;
    verdict->old = summary.old_total;
    verdict->moment = plan->query.at.kind;

    double swing = 0;
    for (size_t i = 0; i < plan->side_count; i++) {
        const struct side *side = &plan->sides[i];
        double error;
        if (!evidence_find_error(side, &error, err))
            return false;
        verdict->is_estimate |= side->metric->source != SOURCE_SERIES;
        verdict->error = hypot(verdict->error, error);
        /* Both peaks are at the top of a tooth, but two runs may end anywhere in one. */
        if (plan->side_count == 2 && verdict->moment != MOMENT_PEAK) {
            double tooth;
            if (!evidence_find_swing(side, &tooth, err))
                return false;
            swing += tooth * (1 - side->profile->sample_rate) / 2;
        }

        enum undecided lack;
        if (!evidence_find_lack(side, &lack, err))
            return false;
        /* Code that a whole base does not have is new, and counts from zero. */
        if (i == SIDE_BASE && lack == UNDECIDED_NOTHING_SELECTED)
            lack = side->profile->complete ? DECIDED : UNDECIDED_CUT_SHORT;
        /* A cut is the one lack that decide() may overlook, so it must not hide another. */
        if (lack && (!verdict->undecided || verdict->undecided == UNDECIDED_CUT_SHORT)) {
            verdict->undecided = lack;
            verdict->concerns_base = i == SIDE_BASE;
        }
    }
    verdict->noise = (int64_t)fmin(hypot(NOISE_ERRORS * verdict->error, swing), 0x1p61);
    return true;
}

static bool measure(struct engine *engine, const struct query *query, struct verdict *verdict,
                    struct error *err)
{
    struct plan plan;
    bool ok = plan_open(&plan, engine, query, PLAN_DRILLDOWN, err);
    if (ok)
        ok = measure_plan(&plan, verdict, err);
    plan_close(&plan);
    return ok;
}

/* The verdict has its value and its limit. */
static void decide(struct verdict *verdict)
{
    bool is_over = verdict->value - verdict->noise > verdict->limit;
    /* What is missing from a profile can only raise its peak and its totals. */
    bool only_rises = verdict->moment == MOMENT_PEAK || verdict->metric->kind != METRIC_LEVEL;
    bool is_cut = verdict->undecided == UNDECIDED_CUT_SHORT;
    if (is_over && is_cut && only_rises && !verdict->concerns_base)
        verdict->undecided = DECIDED;
    verdict->is_exceeded = is_over && !verdict->undecided;

    /* Noise that is near the size of the budget itself leaves nothing to check. */
    double allowed = (double)verdict->old + (double)verdict->limit;
    bool is_swamped = 2 * NOISE_ERRORS * verdict->error > allowed;
    if (!verdict->undecided && verdict_is_within_noise(verdict) && is_swamped)
        verdict->undecided = UNDECIDED_FEW_SAMPLES;
}

static bool judge_amount(struct verdicts *verdicts, struct query query, enum budget_kind kind,
                         int64_t limit, struct error *err)
{
    if (limit == NO_BUDGET)
        return true;
    enum metric_role role = kind == BUDGET_PEAK ? ROLE_LIVE_BYTES : ROLE_ALLOCATED_BYTES;
    const struct profile *profile = engine_profile(verdicts->alone);
    if (profile->traits.watches_process && !profile->traits.runs_ocaml)
        role = kind == BUDGET_PEAK ? ROLE_NATIVE_BYTES : ROLE_NATIVE_ALLOCATED_BYTES;
    bool asks_for_holders = query.metric && metric_role_named(query.metric) == ROLE_HELD_BYTES;
    if (kind == BUDGET_PEAK && asks_for_holders && !heap_snapshots_check(profile, err))
        return false;
    if (kind == BUDGET_PEAK && profile->traits.has_holders &&
        (asks_for_holders || !profile_metric_in_role(profile, role)))
        role = ROLE_HELD_BYTES;
    if (profile->traits.watches_process && !profile_metric_in_role(profile, role))
        return error_request(err, "%s needs %s, which this recording did not sample: use --max-rss",
                             kind == BUDGET_PEAK ? "--max-peak" : "--max-allocated",
                             metric_roles[role].name);
    query.metric = metric_roles[role].name;
    query.at = (struct moment){.kind = kind == BUDGET_PEAK ? MOMENT_PEAK : MOMENT_END};
    struct verdict *verdict = add_verdict(verdicts, kind);
    verdict->limit = limit;
    if (!measure(verdicts->alone, &query, verdict, err))
        return false;
    decide(verdict);
    bool is_partial =
        profile->traits.runs_ocaml && !footprint_live_metric(profile) && role != ROLE_HELD_BYTES;
    if (is_partial && !verdict->undecided && !verdict->is_exceeded)
        verdict->undecided = UNDECIDED_CUT_SHORT;
    return find_blame(verdicts->alone, query, verdict, err);
}

/* The kernel keeps the peak, so none is missed between two readings. */
static bool judge_resident(struct verdicts *verdicts, int64_t limit, struct error *err)
{
    if (limit == NO_BUDGET)
        return true;
    const struct profile *profile = engine_profile(verdicts->alone);
    if (!profile->traits.watches_process)
        return error_request(err,
                             "--max-rss needs the size of the process, which a %s profile does not "
                             "have: use `profview record`",
                             profile->format);
    struct verdict *verdict = add_verdict(verdicts, BUDGET_RESIDENT);
    verdict->name = counter_roles[COUNTER_RESIDENT_SIZE].name;
    verdict->unit = counter_roles[COUNTER_RESIDENT_SIZE].unit;
    verdict->moment = MOMENT_PEAK;
    verdict->limit = limit;
    if (!footprint_is_known(profile)) {
        verdict->undecided = UNDECIDED_NO_SNAPSHOTS;
        return true;
    }

    if (!footprint_make(&verdict->footprint, profile, err))
        return false;
    verdict->value = verdict->footprint.peak_bytes;
    verdict->is_exceeded = verdict->value > limit;
    if (!verdict->is_exceeded && !profile->complete)
        verdict->undecided = UNDECIDED_CUT_SHORT;
    return true;
}

static bool judge_leaks(struct verdicts *verdicts, struct query query, struct error *err)
{
    struct leaks leaks;
    query.limit = BLAME_LIMIT;
    if (!query_leaks(verdicts->alone, &query, &leaks, err))
        return false;
    struct verdict *verdict = add_verdict(verdicts, BUDGET_LEAKS);
    set_metric(verdict, leaks.metric);
    verdict->undecided = leaks.undecided;
    verdict->is_exceeded = leaks.verdict == VERDICT_LEAK;
    verdict->value = leaks.explained_bytes;
    verdict->smallest_visible = leaks.smallest_visible_bytes;
    verdict->is_estimate = leaks.metric->source != SOURCE_SERIES;
    if (verdict->is_estimate) {
        double rate = engine_profile(verdicts->alone)->sample_rate;
        verdict->error = sqrt((double)verdict->value * leaks.metric->scale * (1 - rate));
    }
    for (size_t i = 0; i < leaks.count; i++)
        blame(verdict, leaks.suspects[i].group, leaks.suspects[i].growth_bytes);
    verdict->more_count = leaks.available - leaks.count;
    verdict->more_value = leaks_rest_bytes(&leaks);
    leaks_free(&leaks);
    return true;
}

static bool judge_increase_at(struct engine *engine, const struct query *query,
                              const struct budgets *budgets, struct verdicts *verdicts,
                              struct error *err)
{
    struct verdict *verdict = add_verdict(verdicts, BUDGET_INCREASE);
    if (!measure(engine, query, verdict, err))
        return false;
    double allowed = fmax(0, (double)verdict->old) * budgets->increase_percent / 100;
    verdict->limit =
        budgets->increase != NO_BUDGET ? budgets->increase : (int64_t)fmin(allowed, 0x1p62);
    decide(verdict);
    return find_blame(engine, *query, verdict, err);
}

static bool judge_increase(struct engine *engine, struct query query, const struct budgets *budgets,
                           struct verdicts *verdicts, struct error *err)
{
    if (budgets->increase == NO_BUDGET && budgets->increase_percent == NO_BUDGET)
        return true;
    const struct metric *metric = engine_metric(engine, &query, err);
    if (!metric)
        return false;
    if (query.at.kind == MOMENT_DEFAULT) {
        query.at.kind = MOMENT_PEAK;
        if (metric->kind == METRIC_LEVEL &&
            !judge_increase_at(engine, &query, budgets, verdicts, err))
            return false;
        query.at.kind = MOMENT_END;
    }
    return judge_increase_at(engine, &query, budgets, verdicts, err);
}

static bool judge_all(struct engine *engine, const struct query *query,
                      const struct budgets *budgets, struct verdicts *verdicts, struct error *err)
{
    if (!judge_amount(verdicts, *query, BUDGET_PEAK, budgets->peak, err))
        return false;
    if (!judge_amount(verdicts, *query, BUDGET_ALLOCATED, budgets->allocated, err))
        return false;
    if (!judge_resident(verdicts, budgets->resident, err))
        return false;
    if (budgets->no_leaks && !judge_leaks(verdicts, *query, err))
        return false;
    return judge_increase(engine, *query, budgets, verdicts, err);
}

bool query_budgets(struct engine *engine, const struct query *query, const struct budgets *budgets,
                   struct verdicts *verdicts, struct error *err)
{
    *verdicts = (struct verdicts){.alone = engine_new(engine_profile(engine), NULL, err)};
    if (!verdicts->alone)
        return false;
    engine_set_user_code(verdicts->alone, engine_user_code(engine));
    if (!judge_all(engine, query, budgets, verdicts, err)) {
        verdicts_free(verdicts);
        return false;
    }
    return true;
}

bool verdicts_pass(const struct verdicts *verdicts)
{
    for (size_t i = 0; i < verdicts->count; i++)
        if (verdicts->items[i].is_exceeded || verdicts->items[i].undecided)
            return false;
    return true;
}

void verdicts_free(struct verdicts *verdicts)
{
    for (size_t i = 0; i < verdicts->count; i++)
        footprint_free(&verdicts->items[i].footprint);
    engine_free(verdicts->alone);
    *verdicts = (struct verdicts){0};
}
