#include "answer/neighbours.h"

#include <string.h>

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
    struct link inclusive;
    int64_t self[TERM_LIMIT], total[TERM_LIMIT];
};

static void count_once(struct link *link, size_t term, uint32_t node, uint32_t end, int64_t value)
{
    if (node >= link->counted_until) {
        link->sums[term] += value;
        link->counted_until = end;
    }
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
        if (group == search->wanted && outer != NO_GROUP)
            count_once(&search->callers[outer], term, node, end, subtree);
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

static bool rank(const struct plan *plan, const struct link *links, struct neighbour **ranked,
                 size_t *count, struct error *err)
{
    size_t found = 0;
    *ranked = array_new(plan->table->groups.count, sizeof **ranked);
    if (!*ranked)
        return error_memory(err);
    for (size_t i = 0; i < plan->table->groups.count; i++) {
        int64_t value = plan_value(plan, links[i].sums);
        if (value)
            (*ranked)[found++] = (struct neighbour){&plan->table->groups.items[i], value};
    }
    *count = query_limited(&plan->query, found);
    array_sort_first(*ranked, found, *count, sizeof **ranked, by_size);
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
    for (size_t i = 0; i < plan->term_count; i++)
        if (!search_term(search, i, err))
            return false;
    result->summary = plan_summary(plan, search->total);
    result->group = &plan->table->groups.items[search->wanted];
    result->self = plan_value(plan, search->self);
    result->total = plan_value(plan, search->inclusive.sums);
    return rank(plan, search->callers, &result->callers, &result->caller_count, err) &&
           rank(plan, search->callees, &result->callees, &result->callee_count, err);
}

bool query_neighbours(struct engine *engine, const struct query *query,
                      struct neighbours *neighbours, struct error *err)
{
    *neighbours = (struct neighbours){0};
    if (!query->key)
        return error_usage(err, "the parameter 'key' is missing");
    struct query pathless = *query;
    pathless.path.count = 0;
    struct search search = {0};
    bool ok =
        plan_open(&search.plan, engine, &pathless, 0, err) && run_search(&search, neighbours, err);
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
