/* The engine subtracts the base and matches the groups; this keeps the rows that changed. */
#include "analysis/compare.h"

enum grouping compare_grouping(const struct profile *profile)
{
    for (size_t i = 0; i < profile->positions.count; i++)
        if (profile->positions.items[i].file)
            return BY_FILE;
    return BY_FUNCTION;
}

void compare_choose_grouping(const struct profile *profile, struct query *query)
{
    const struct metric *metric =
        query->metric ? profile_find_metric(profile, query->metric) : &profile->metrics[0];
    if (!metric || !metric_is_of_holders(metric)) {
        query->by = compare_grouping(profile);
        return;
    }
    query->by = BY_FUNCTION;
    query->user_code = true;
}

bool query_compare(struct engine *engine, const struct query *query, struct top *top,
                   struct error *err)
{
    if (!engine_base(engine))
        return error_usage(err, "there is nothing to compare with: give --base OLD");
    struct query all = *query;
    all.limit = 0;
    all.sort = SORT_VALUE;
    if (!query_top(engine, &all, top, err))
        return false;
    while (top->count && !top->rows[top->count - 1].value)
        top->count--;
    top->available = top->count;
    top_cut(top, query_limited(query, top->count));
    return true;
}
