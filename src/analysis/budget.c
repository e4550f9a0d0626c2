/* Each budget is one ranked table, or the leak suspects. */
#include "analysis/budget.h"

#include <assert.h>
#include <math.h>

#include "analysis/leaks.h"
#include "answer/top.h"
#include "answer/total.h"

const char *const budget_names[BUDGET_KINDS] = {
    [BUDGET_PEAK] = "max-peak",
    [BUDGET_ALLOCATED] = "max-allocated",
    [BUDGET_LEAKS] = "no-leaks",
    [BUDGET_INCREASE] = "max-increase",
};

static struct verdict *add_verdict(struct verdicts *verdicts, enum budget_kind kind)
{
    assert(verdicts->count < VERDICT_LIMIT);
    struct verdict *verdict = &verdicts->items[verdicts->count++];
    verdict->kind = kind;
    return verdict;
}

static void blame(struct verdict *verdict, const struct group *group, int64_t value)
{
    if (value > 0 && verdict->blame_count < BLAME_LIMIT)
        verdict->blamed[verdict->blame_count++] = (struct blame){group, value};
}

static bool find_blame(struct engine *engine, struct query query, struct verdict *verdict,
                       struct error *err)
{
    if (!verdict_is_exceeded(verdict))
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

static bool measure(struct engine *engine, const struct query *query, struct verdict *verdict,
                    struct error *err)
{
    struct summary summary;
    if (!query_summary(engine, query, &summary, err))
        return false;
    verdict->metric = summary.metric;
    verdict->value = summary.total;
    verdict->old = summary.old_total;
    verdict->moment = query->at.kind;
    if (!engine_profile(engine)->ticks.count && summary.metric->kind != METRIC_WHOLE_RUN)
        verdict->undecided = UNDECIDED_NO_SNAPSHOTS;
    return true;
}

static bool judge_amount(struct verdicts *verdicts, struct query query, enum budget_kind kind,
                         int64_t limit, struct error *err)
{
    if (limit == NO_BUDGET)
        return true;
    enum metric_role role = kind == BUDGET_PEAK ? ROLE_LIVE_BYTES : ROLE_ALLOCATED_BYTES;
    query.metric = metric_roles[role].name;
    query.at = (struct moment){.kind = kind == BUDGET_PEAK ? MOMENT_PEAK : MOMENT_END};
    struct verdict *verdict = add_verdict(verdicts, kind);
    verdict->limit = limit;
    return measure(verdicts->alone, &query, verdict, err) &&
           find_blame(verdicts->alone, query, verdict, err);
}

static bool judge_leaks(struct verdicts *verdicts, struct query query, struct error *err)
{
    struct leaks leaks;
    query.limit = BLAME_LIMIT;
    if (!query_leaks(verdicts->alone, &query, &leaks, err))
        return false;
    struct verdict *verdict = add_verdict(verdicts, BUDGET_LEAKS);
    verdict->metric = profile_metric_in_role(engine_profile(verdicts->alone), ROLE_LIVE_BYTES);
    verdict->undecided = leaks.undecided;
    verdict->value = leaks.growth_bytes;
    for (size_t i = 0; i < leaks.count; i++)
        blame(verdict, leaks.suspects[i].group, leaks.suspects[i].growth_bytes);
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
    if (!judge_all(engine, query, budgets, verdicts, err)) {
        verdicts_free(verdicts);
        return false;
    }
    return true;
}

bool verdicts_pass(const struct verdicts *verdicts)
{
    for (size_t i = 0; i < verdicts->count; i++)
        if (verdict_is_exceeded(&verdicts->items[i]) || verdicts->items[i].undecided)
            return false;
    return true;
}

void verdicts_free(struct verdicts *verdicts)
{
    engine_free(verdicts->alone);
    *verdicts = (struct verdicts){0};
}
