#include "answer/total.h"

#include "query/plan.h"

static int64_t add_up(const struct term *term)
{
    bool selects_all = drilldown_selects_all(term->drilldown);
    int64_t sum = 0;
    for (size_t i = 0; i < term->count; i++) {
        const struct change *change = &term->changes[i];
        if (selects_all || drilldown_selects(term->drilldown, change->node))
            sum += change->delta;
    }
    return sum;
}

struct summary total_of_plan(const struct plan *plan)
{
    int64_t total[TERM_LIMIT] = {0};
    for (size_t i = 0; i < plan->term_count; i++)
        total[i] = add_up(&plan->terms[i]);
    return plan_summary(plan, total);
}

bool query_summary(struct engine *engine, const struct query *query, struct summary *summary,
                   struct error *err)
{
    struct query plain = *query;
    if (query->path.count == 0) {
        /* Then neither changes the total, and each would cost a pass over the tree. */
        plain.user_code = false;
        plain.inverted = false;
    }
    struct plan plan;
    bool ok = plan_open(&plan, engine, &plain, PLAN_DRILLDOWN, err);
    if (ok)
        *summary = total_of_plan(&plan);
    plan_close(&plan);
    return ok;
}
