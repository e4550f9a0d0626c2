#include "answer/total.h"

#include "query/plan.h"

bool total_of_plan(const struct plan *plan, struct summary *summary, struct error *err)
{
    int64_t total[TERM_LIMIT] = {0};
    for (size_t i = 0; i < plan->term_count; i++) {
        const struct term *term = &plan->terms[i];
        struct pass pass = term_pass(term);
        if (!drilldown_selects_all(term->drilldown)) {
            pass.sift = drilldown_sift;
            pass.sift_context = term->drilldown;
        }
        if (!pass_add_up(&pass, &total[i], err))
            return false;
    }
    *summary = plan_summary(plan, total);
    return true;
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
        ok = total_of_plan(&plan, summary, err);
    plan_close(&plan);
    return ok;
}
