/* Ranks the places that search_places.c finds, and spells out the routes of the largest. */
#include "answer/search.h"

#include <assert.h>
#include <string.h>

#include "answer/search_places.h"
#include "base/cancel.h"

struct ranked_place {
    const struct place *place;
    const struct group *group;
    int64_t value, old;
};

struct searching {
    struct plan plan;
    struct matching matching;
    struct places places;
    ARRAY(struct ranked_place) ranking;
    ARRAY(uint32_t) stack; /* the groups of the one at hand */
    uint32_t *last_route;  /* for each group: the number, from 1, of the last route that had it */
};

static int64_t selected_sum(const struct term *term, const struct sums *sums)
{
    const struct selection *selection = term->selection;
    if (term->drilldown->path->groups.count == 0)
        return sums_subtree(sums, selection, ROOT_NODE);
    int64_t sum = 0;
    for (uint32_t node = ROOT_NODE; node < selection->node_count; node++) {
        int64_t own = sums_own(sums, node);
        if (own != 0 && drilldown_selects(term->drilldown, node))
            sum += own;
    }
    return sum;
}

static bool find_places(struct searching *work, struct search_result *result, struct error *err)
{
    const struct plan *plan = &work->plan;
    int64_t total[TERM_LIMIT] = {0};
    for (size_t i = 0; i < plan->term_count; i++) {
        struct sums *sums = sums_acquire(&plan->terms[i], err);
        if (!sums)
            return false;
        total[i] = selected_sum(&plan->terms[i], sums);
        bool ok = places_add_term(&work->places, &work->matching, i, sums, err);
        sums_release(sums);
        if (!ok)
            return false;
    }
    result->summary = plan_summary(plan, total);
    result->groups = work->places.group_count;
    return true;
}

static int by_weight(const void *left, const void *right)
{
    const struct ranked_place *a = left, *b = right;
    int64_t a_weight = llabs(a->old) + llabs(a->old + a->value);
    int64_t b_weight = llabs(b->old) + llabs(b->old + b->value);
    if (a_weight != b_weight)
        return a_weight > b_weight ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static bool rank_places(struct searching *work, struct search_result *result, struct error *err)
{
    const struct plan *plan = &work->plan;
    if (!array_reserve(&work->ranking, work->places.list.count))
        return error_memory(err);
    int64_t matched[TERM_LIMIT] = {0};
    for (size_t i = 0; i < work->places.list.count; i++) {
        const struct place *place = &work->places.list.items[i];
        matched[0] += place->sums[0];
        matched[1] += place->sums[1];
        struct ranked_place ranked = {
            .place = place,
            .group = &plan->table->groups.items[place->group],
            .value = plan_value(plan, place->sums),
            .old = plan_old_value(plan, place->sums),
        };
        if (ranked.value || ranked.old)
            work->ranking.items[work->ranking.count++] = ranked;
    }
    result->matched = plan_value(plan, matched);
    result->old_matched = plan_old_value(plan, matched);
    result->available = work->ranking.count;
    array_sort_first(work->ranking.items, result->available,
                     query_limited(&plan->query, result->available), sizeof *work->ranking.items,
                     by_weight);
    return true;
}

/* Lists the groups of a place's stack, innermost first. False when memory runs out. */
static bool list_stack(struct searching *work, const struct place *place)
{
    const struct term *term = &work->plan.terms[place->term];
    const struct selection *selection = term->selection;
    work->stack.count = 0;
    uint32_t node = place->node;
    struct step_run run = selection_steps(selection, node);
    if (term->drilldown->anchors)
        run = drilldown_anchor_steps(term->drilldown, node);
    while (node != ROOT_NODE) {
        for (uint32_t step = run.first; step < run.end; step++)
            if (!array_push(&work->stack, selection->steps[step].group))
                return false;
        node = selection_shown_caller(selection, node);
        run = selection_steps(selection, node);
    }
    return true;
}

/* False when memory runs out. */
static bool spell_route(struct searching *work, uint32_t number, struct match *match)
{
    const struct plan *plan = &work->plan;
    ARRAY(const struct group *) route = {0};
    size_t path_left = plan->path.groups.count;
    size_t depth = work->stack.count;
    for (size_t i = 0; i < depth; i++) {
        uint32_t group = work->stack.items[plan->query.inverted ? depth - 1 - i : i];
        if (plan->query.fold && work->last_route[group] == number)
            continue;
        work->last_route[group] = number;
        if (path_left > 0) {
            path_left--;
            continue;
        }
        if (!array_push(&route, &plan->table->groups.items[group])) {
            array_free(&route);
            return false;
        }
        if (work->matching.of_group[group])
            break;
    }
    assert(route.count > 0);
    match->route = route.items;
    match->route_count = route.count;
    return true;
}

static bool list_matches(struct searching *work, struct search_result *result, struct error *err)
{
    const struct query *query = &work->plan.query;
    size_t wanted = query_limited(query, work->ranking.count);
    result->matches = array_new(wanted, sizeof *result->matches);
    work->last_route = array_new(work->plan.table->groups.count, sizeof *work->last_route);
    if (!result->matches || !work->last_route)
        return error_memory(err);

    uint64_t steps = 0;
    for (size_t i = 0; i < wanted; i++) {
        if (!cancel_check(err))
            return false;
        const struct ranked_place *ranked = &work->ranking.items[i];
        struct match match = {.group = ranked->group, .value = ranked->value, .old = ranked->old};
        if (!list_stack(work, ranked->place) || !spell_route(work, i + 1, &match))
            return error_memory(err);
        steps += match.route_count;
        if (i > 0 && query->limit && steps > (uint64_t)query->limit * ROUTE_STEPS_A_MATCH) {
            free(match.route);
            result->too_deep = true;
            break;
        }
        result->matches[result->count++] = match;
    }
    return true;
}

static bool run_search(struct searching *work, struct search_result *result, struct error *err)
{
    if (!matching_open(&work->matching, &work->plan, err))
        return false;
    if (!find_places(work, result, err))
        return false;
    if (!rank_places(work, result, err))
        return false;
    return list_matches(work, result, err);
}

bool query_search(struct engine *engine, const struct query *query, struct search_result *result,
                  struct error *err)
{
    *result = (struct search_result){0};
    if (!query->search)
        return error_usage(err, "the parameter 'search' is missing");
    struct searching work = {0};
    bool ok = plan_open(&work.plan, engine, query, query->path.count ? PLAN_DRILLDOWN : 0, err);
    if (ok)
        ok = run_search(&work, result, err);
    free(work.last_route);
    array_free(&work.stack);
    array_free(&work.ranking);
    places_free(&work.places);
    matching_close(&work.matching);
    plan_close(&work.plan);
    if (!ok)
        search_result_free(result);
    return ok;
}

void search_result_free(struct search_result *result)
{
    for (size_t i = 0; i < result->count; i++)
        free(result->matches[i].route);
    free(result->matches);
    *result = (struct search_result){0};
}
