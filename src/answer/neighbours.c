#include "answer/neighbours.h"

#include <string.h>

#include "answer/call_sites.h"
#include "query/plan.h"
#include "query/sums.h"

/* Raw sums for one group in one role. A stack counts once, at the outermost place that it can. */
struct link {
    int64_t sums[TERM_LIMIT];
    uint32_t counted_until; /* the end of the last subtree that counted */
};

struct search {
    struct plan plan;
    uint32_t wanted;
    struct link *callers, *callees; /* for each group */
    struct call_tally calls;
    struct link inclusive;
    int64_t self[TERM_LIMIT], total[TERM_LIMIT];
};

/* Returns what it has added. */
static int64_t count_once(struct link *link, size_t term, uint32_t node, uint32_t end,
                          int64_t value)
{
    if (node < link->counted_until)
        return 0;
    link->sums[term] += value;
    link->counted_until = end;
    return value;
}

static void search_node(struct search *search, size_t term, const struct sums *sums, uint32_t node)
{
    const struct selection *selection = search->plan.terms[term].selection;
    uint32_t caller = selection_shown_caller(selection, node);
    uint32_t outer = NO_GROUP; /* the group that calls the step at hand */
    if (caller != ROOT_NODE)
        outer = selection->innermost_group[selection->nodes[caller].frame];
    uint32_t end = selection->ends[node];
    int64_t subtree = sums_subtree(sums, selection, node);
    struct step_run run = selection_steps(selection, node);
    for (uint32_t step = run.end; step > run.first; step--) {
        uint32_t group = selection->steps[step - 1].group;
        if (group == search->wanted)
            count_once(&search->inclusive, term, node, end, subtree);
        if (group == search->wanted && outer != NO_GROUP) {
            uint32_t outer_step = step < run.end ? step : selection_steps(selection, caller).first;
            search->calls.of_step[term][outer_step] +=
                count_once(&search->callers[outer], term, node, end, subtree);
        }
        if (outer == search->wanted)
            count_once(&search->callees[group], term, node, end, subtree);
        outer = group;
    }
    if (outer == search->wanted)
        search->self[term] += sums_own(sums, node);
}

static bool search_term(struct search *search, size_t index, struct error *err)
{
    const struct term *term = &search->plan.terms[index];
    const struct selection *selection = term->selection;
    struct sums *sums = sums_acquire(term, err);
    if (!sums)
        return false;
    search->total[index] = sums_subtree(sums, selection, ROOT_NODE);
    search->inclusive.counted_until = 0;
    for (size_t i = 0; i < search->plan.table->groups.count; i++)
        search->callers[i].counted_until = search->callees[i].counted_until = 0;
    for (uint32_t node = 1; node < selection->node_count; node++) {
        if (term->is_signed || sums_subtree(sums, selection, node))
            search_node(search, index, sums, node);
        else
            node = selection->ends[node] - 1;
    }
    sums_release(sums);
    return true;
}

static int by_size(const void *left, const void *right)
{
    const struct neighbour *a = left, *b = right;
    if (llabs(a->value) != llabs(b->value))
        return llabs(a->value) > llabs(b->value) ? -1 : 1;
    return strcmp(a->group->key, b->group->key);
}

/* A recursive stack counts for several neighbours, so their sum has no bound. */
static int64_t sum_without_overflow(int64_t a, int64_t b)
{
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b > 0 ? INT64_MAX : -INT64_MAX;
    return sum;
}

struct ranking {
    struct neighbour *items;
    size_t count, available;
    int64_t rest;
};

/* `sites` is NULL for callees. The items are NULL when memory runs out. */
static struct ranking rank(const struct plan *plan, const struct link *links,
                           const struct call_site *sites)
{
    struct ranking ranking = {.items = array_new(plan->table->groups.count, sizeof *ranking.items)};
    if (!ranking.items)
        return ranking;
    for (size_t i = 0; i < plan->table->groups.count; i++) {
        if (!links[i].sums[0] && !links[i].sums[1])
            continue;
        struct neighbour neighbour = {
            .group = &plan->table->groups.items[i],
            .value = plan_value(plan, links[i].sums),
            .old = plan_old_value(plan, links[i].sums),
        };
        if (sites)
            neighbour.call = sites[i];
        /* In a difference, a caller that has not changed is still a caller. */
        if (neighbour.value || neighbour.old)
            ranking.items[ranking.available++] = neighbour;
    }
    ranking.count = query_limited(&plan->query, ranking.available);
    array_sort_first(ranking.items, ranking.available, ranking.count, sizeof *ranking.items,
                     by_size);
    for (size_t i = ranking.count; i < ranking.available; i++)
        ranking.rest = sum_without_overflow(ranking.rest, ranking.items[i].value);
    return ranking;
}

static bool rank_both(const struct search *search, struct neighbours *result, struct error *err)
{
    const struct plan *plan = &search->plan;
    struct call_site *sites = call_tally_choose(&search->calls, plan, err);
    if (!sites)
        return false;
    struct ranking callers = rank(plan, search->callers, sites);
    free(sites);
    result->callers = callers.items;
    result->caller_count = callers.count;
    result->callers_available = callers.available;
    result->callers_rest = callers.rest;

    struct ranking callees = rank(plan, search->callees, NULL);
    result->callees = callees.items;
    result->callee_count = callees.count;
    result->callees_available = callees.available;
    result->callees_rest = callees.rest;
    if (!callers.items || !callees.items)
        return error_memory(err);
    return true;
}

static bool run_search(struct search *search, struct neighbours *result, struct error *err)
{
    const struct plan *plan = &search->plan;
    search->wanted = group_table_find(plan->table, plan->query.key, err);
    if (search->wanted == NO_GROUP)
        return false;
    search->callers = array_new(plan->table->groups.count, sizeof *search->callers);
    search->callees = array_new(plan->table->groups.count, sizeof *search->callees);
    if (!search->callers || !search->callees)
        return error_memory(err);
    if (!call_tally_init(&search->calls, plan, err))
        return false;
    for (size_t i = 0; i < plan->term_count; i++)
        if (!search_term(search, i, err))
            return false;
    result->summary = plan_summary(plan, search->total);
    result->group = &plan->table->groups.items[search->wanted];
    result->self = plan_value(plan, search->self);
    result->total = plan_value(plan, search->inclusive.sums);
    result->old_self = plan_old_value(plan, search->self);
    result->old_total = plan_old_value(plan, search->inclusive.sums);
    return rank_both(search, result, err);
}

bool query_neighbours(struct engine *engine, const struct query *query,
                      struct neighbours *neighbours, struct error *err)
{
    *neighbours = (struct neighbours){0};
    if (!query->key)
        return error_usage(err, "the parameter 'key' is missing");
    struct search search = {0};
    bool ok = plan_open_without_path(&search.plan, engine, query, query->by, err);
    if (ok)
        ok = run_search(&search, neighbours, err);
    call_tally_free(&search.calls);
    free(search.callers);
    free(search.callees);
    plan_close(&search.plan);
    if (!ok)
        neighbours_free(neighbours);
    return ok;
}

void neighbours_free(struct neighbours *neighbours)
{
    free(neighbours->callers);
    free(neighbours->callees);
    *neighbours = (struct neighbours){0};
}
