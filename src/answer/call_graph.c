/* A graph takes two walks over the tree. The first finds every call, and from those the nodes are
 * chosen. The second finds the edges between the chosen nodes, and passes over all other groups:
 *
 *     stack                     value    without `map`, it gives
 *     main, map, f              5        main -> f, indirect
 *     main, f, map, f, g        3        main -> f, f -> g
 *     main, f, g, f, g          2        main -> f, f -> g (once), g -> f
 *
 * So main -> f has 10, of which 5 are direct. As in inclusive.c, only the outermost place of an
 * edge in a stack counts, and it counts for its whole subtree.
 *
 * The groups with the largest totals would be a poor choice, since they are mostly one chain from
 * `main`. A group is telling if stacks end in it, or if they join or part there. */
#include "answer/call_graph.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "answer/inclusive.h"
#include "base/cancel.h"
#include "query/pattern.h"
#include "query/plan.h"

#define EDGES_PER_NODE 2
#define FAINTEST_NODE 2.0 /* of the largest, divided by the limit squared: 0.5% among 20 nodes */
#define NEVER_FAINT 0.01
#define FAINTEST_EDGE 0.2 /* of the whole, divided by the limit: 1% among 20 nodes */

/* What a group's score is made of. The first is a factor of its self, the others of its total. */
#define SCORE_SELF 8
#define SCORE_PASSING 0.04
#define SCORE_OUTERMOST 0.5
#define SCORE_FOCUSED 16
#define MOST_BITS 1.0 /* of the entropy of its callers, and of its callees */

/* Raw sums, to which each stack adds once. */
struct tally {
    int64_t sums[TERM_LIMIT];
    uint32_t counted_until; /* the end of the last subtree that counted */
};

struct link {
    uint32_t caller, callee; /* groups */
    struct tally all, direct;
    bool is_indirect;
};

struct links {
    ARRAY(struct link) list;
    struct map index_of_pair;
};

/* The sizes of a group's calls in one direction, for their entropy. */
struct spread {
    double sum, sum_of_logs;
};

struct candidate {
    struct call_node node;
    uint32_t group;
    struct spread callers, callees;
    double size, score;
};

struct work {
    struct plan plan;
    struct sums *sums[TERM_LIMIT];    /* of the stacks that the patterns keep */
    struct sums selected[TERM_LIMIT]; /* of those that are on the path too */
    struct candidate *candidates;     /* for each group, until they are ranked */
    uint32_t *node_of_group;          /* NO_GROUP if it is left out; NULL in the first walk */
    struct links links;
};

/* ---- The selected stacks ---- */

static bool select_stacks(struct work *work, size_t index, struct error *err)
{
    const struct term *term = &work->plan.terms[index];
    work->sums[index] = sums_acquire(term, err);
    if (!work->sums[index])
        return false;
    if (work->plan.path.groups.count == 0) {
        work->selected[index].before = work->sums[index]->before;
        return true;
    }

    uint32_t node_count = term->selection->node_count;
    int64_t *before = array_new((size_t)node_count + 1, sizeof *before);
    if (!before)
        return error_memory(err);
    work->selected[index].before = before;
    for (uint32_t node = 0; node < node_count; node++) {
        int64_t own = sums_own(work->sums[index], node);
        if (own != 0 && !drilldown_selects(term->drilldown, node))
            own = 0;
        before[node + 1] = before[node] + own;
    }
    return true;
}

static bool weigh_groups(struct work *work, struct call_graph *graph, struct error *err)
{
    const struct plan *plan = &work->plan;
    size_t count = plan->table->groups.count;
    int64_t *selves = array_new(2 * count * TERM_LIMIT, sizeof *selves);
    if (!selves)
        return error_memory(err);
    int64_t *totals = selves + count * TERM_LIMIT;

    int64_t whole[TERM_LIMIT] = {0};
    struct classes classes = {.count = count, .of_empty = GROUP_END};
    for (size_t i = 0; i < plan->term_count; i++) {
        const struct term *term = &plan->terms[i];
        if (!inclusive_add(term, &work->selected[i], classes, selves + i * count,
                           totals + i * count, err)) {
            free(selves);
            return false;
        }
        totals[i * count + GROUP_END] = selves[i * count + GROUP_END];
        whole[i] = sums_subtree(&work->selected[i], term->selection, ROOT_NODE);
    }
    graph->summary = plan_summary(plan, whole);

    for (size_t group = 0; group < count; group++) {
        int64_t self[TERM_LIMIT] = {selves[group], selves[count + group]};
        int64_t total[TERM_LIMIT] = {totals[group], totals[count + group]};
        work->candidates[group].group = group;
        work->candidates[group].node = (struct call_node){
            .group = &plan->table->groups.items[group],
            .self = plan_value(plan, self),
            .total = plan_value(plan, total),
            .old_self = plan_old_value(plan, self),
            .old_total = plan_old_value(plan, total),
        };
    }
    free(selves);
    return true;
}

static bool mark_focused_side(struct work *work, size_t side, struct error *err)
{
    const struct plan *plan = &work->plan;
    const struct profile *profile = plan->sides[side].profile;
    size_t count = profile_place_count(profile);
    uint8_t *matches = array_new(count, 1);
    if (!matches)
        return error_memory(err);
    bool ok = true;
    for (size_t i = 0; ok && i < plan->query.focus.count; i++)
        ok = pattern_mark(plan->query.focus.items[i], profile, 1, matches, err);
    for (size_t place = 0; ok && place < count; place++)
        if (matches[place])
            work->candidates[plan->table->of_place[side][place]].node.is_focused = true;
    free(matches);
    return ok;
}

static bool mark_focused(struct work *work, struct error *err)
{
    const struct plan *plan = &work->plan;
    for (size_t side = 0; side < plan->side_count; side++)
        if (plan->query.focus.count > 0 && !mark_focused_side(work, side, err))
            return false;
    work->candidates[GROUP_UNKNOWN].node.is_focused = false; /* it has unrelated frames too */
    for (size_t i = 0; i < plan->path.groups.count; i++)
        work->candidates[plan->path.groups.items[i]].node.is_focused = true;
    return true;
}

/* ---- The walk ---- */

/* How far a stack has been read, from its outermost frame. */
struct trail {
    uint32_t end;    /* of the subtree whose stacks start so */
    uint32_t caller; /* the last group that is a node, or NO_GROUP */
    bool has_gap;    /* other groups have followed it */
};

/* NULL when memory runs out. */
static struct link *find_link(struct links *links, uint32_t caller, uint32_t callee)
{
    uint64_t pair = (uint64_t)caller << 32 | callee;
    uint32_t index = map_get(&links->index_of_pair, pair);
    if (index != MAP_NONE)
        return &links->list.items[index];
    index = links->list.count;
    if (!array_push(&links->list, (struct link){.caller = caller, .callee = callee}))
        return NULL;
    if (!map_put(&links->index_of_pair, pair, index))
        return NULL;
    return &links->list.items[index];
}

static void count_once(struct tally *tally, size_t term, uint32_t node, uint32_t end, int64_t value)
{
    if (node < tally->counted_until)
        return;
    tally->sums[term] += value;
    tally->counted_until = end;
}

/* Reads a node's own frame. False when memory runs out. */
static bool read_frame(struct work *work, size_t term, uint32_t node, struct trail *trail)
{
    const struct selection *selection = work->plan.terms[term].selection;
    int64_t subtree = sums_subtree(&work->selected[term], selection, node);
    struct step_run run = selection_steps(selection, node);
    for (uint32_t step = run.end; step > run.first; step--) {
        uint32_t group = selection->steps[step - 1].group;
        if (work->node_of_group && work->node_of_group[group] == NO_GROUP) {
            trail->has_gap = true;
            continue;
        }
        if (trail->caller == group && !work->node_of_group)
            work->candidates[group].node.is_recursive |= subtree != 0;
        if (trail->caller != group && trail->caller != NO_GROUP) {
            struct link *link = find_link(&work->links, trail->caller, group);
            if (!link)
                return false;
            count_once(&link->all, term, node, trail->end, subtree);
            if (trail->has_gap)
                link->is_indirect |= subtree != 0;
            else
                count_once(&link->direct, term, node, trail->end, subtree);
        }
        trail->caller = group;
        trail->has_gap = false;
    }
    return true;
}

static bool walk_term(struct work *work, size_t index, struct error *err)
{
    const struct term *term = &work->plan.terms[index];
    const struct selection *selection = term->selection;
    for (size_t i = 0; i < work->links.list.count; i++) {
        work->links.list.items[i].all.counted_until = 0;
        work->links.list.items[i].direct.counted_until = 0;
    }

    ARRAY(struct trail) trails = {0}; /* of the node's ancestors */
    if (!array_push(&trails, (struct trail){selection->node_count, NO_GROUP, false}))
        return error_memory(err);
    bool ok = true;
    uint64_t steps = 0;
    for (uint32_t node = ROOT_NODE + 1; ok && node < selection->node_count; node++) {
        if (!term->is_signed && sums_subtree(&work->selected[index], selection, node) == 0) {
            node = selection->ends[node] - 1; /* no stack in it has a value */
            continue;
        }
        while (trails.items[trails.count - 1].end <= node)
            trails.count--;
        struct trail trail = trails.items[trails.count - 1];
        trail.end = selection->ends[node];
        if (read_frame(work, index, node, &trail) && array_push(&trails, trail))
            ok = cancel_check_step(steps++, err);
        else
            ok = error_memory(err);
    }
    array_free(&trails);
    return ok;
}

static void links_free(struct links *links)
{
    array_free(&links->list);
    map_free(&links->index_of_pair);
    *links = (struct links){0};
}

static bool find_links(struct work *work, struct error *err)
{
    links_free(&work->links);
    for (size_t i = 0; i < work->plan.term_count; i++)
        if (!walk_term(work, i, err))
            return false;
    return true;
}

/* ---- The nodes ---- */

static void spread_add(struct spread *spread, double size)
{
    spread->sum += size;
    spread->sum_of_logs += size * log2(size);
}

/* 0 for a single call, and 1 for two of the same size. */
static double spread_bits(struct spread spread)
{
    if (spread.sum == 0)
        return 0;
    double bits = log2(spread.sum) - spread.sum_of_logs / spread.sum;
    bits = round(bits * 1e6) / 1e6; /* so that no rounding error breaks a tie */
    return fmin(fmax(bits, 0), MOST_BITS);
}

/* 0 only for a group that has nothing to show. */
static double size_of(const struct candidate *candidate, bool is_difference)
{
    const struct call_node *node = &candidate->node;
    double size = fmax(fabs((double)node->total), fabs((double)node->self));
    double calls = fmax(candidate->callers.sum, candidate->callees.sum);
    /* Where one caller grew by as much as another shrank, the total has not changed. */
    if (is_difference || size == 0)
        size = fmax(size, calls / 2);
    return size;
}

static double score_of(const struct candidate *candidate)
{
    const struct call_node *node = &candidate->node;
    double factor = SCORE_PASSING;
    factor += spread_bits(candidate->callers) + spread_bits(candidate->callees);
    if (candidate->callers.sum == 0)
        factor += SCORE_OUTERMOST;
    if (node->is_focused)
        factor += SCORE_FOCUSED;
    return SCORE_SELF * fabs((double)node->self) + factor * candidate->size;
}

static int by_score(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return strcmp(a->node.group->key, b->node.group->key);
}

static int by_total(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (llabs(a->node.total) != llabs(b->node.total))
        return llabs(a->node.total) > llabs(b->node.total) ? -1 : 1;
    return strcmp(a->node.group->key, b->node.group->key);
}

/* Scores the groups, and moves those that have anything to show to the front. */
static void score_groups(struct work *work, struct call_graph *graph)
{
    const struct plan *plan = &work->plan;
    for (size_t i = 0; i < work->links.list.count; i++) {
        const struct link *link = &work->links.list.items[i];
        double size = fabs((double)plan_value(plan, link->all.sums));
        if (size == 0)
            continue;
        graph->available_edges++;
        spread_add(&work->candidates[link->caller].callees, size);
        spread_add(&work->candidates[link->callee].callers, size);
    }
    for (size_t group = 0; group < plan->table->groups.count; group++) {
        struct candidate candidate = work->candidates[group];
        candidate.size = size_of(&candidate, graph->summary.is_difference);
        candidate.score = score_of(&candidate);
        if (candidate.size > 0)
            work->candidates[graph->available_nodes++] = candidate;
    }
}

/* If not all groups can be shown, a few faint ones would only make the graph wider. This moves them
 * to the back, and returns how many others there are. */
static size_t set_faint_aside(struct candidate *candidates, size_t count, size_t limit)
{
    if (limit == 0 || count <= limit)
        return count;
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, candidates[i].size);
    double faintest = largest * fmin(FAINTEST_NODE / (double)limit / (double)limit, NEVER_FAINT);

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct candidate candidate = candidates[i];
        if (candidate.size < faintest && !candidate.node.is_focused)
            continue;
        candidates[i] = candidates[kept];
        candidates[kept++] = candidate;
    }
    return kept;
}

/* The candidates that are shown come first. This puts the others in another order. */
static void find_matches(struct work *work, struct call_graph *graph, const char *text)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        graph->nodes[i].matches = group_matches(graph->nodes[i].group, text);
        graph->match_count += graph->nodes[i].matches;
    }
    struct candidate *omitted = work->candidates + graph->node_count;
    size_t count = 0;
    for (size_t i = graph->node_count; i < graph->available_nodes; i++)
        if (group_matches(work->candidates[i].node.group, text))
            omitted[count++] = work->candidates[i];
    graph->match_count += count;
    graph->omitted_match_count = count < CALL_GRAPH_MATCH_LIMIT ? count : CALL_GRAPH_MATCH_LIMIT;
    array_sort_first(omitted, count, graph->omitted_match_count, sizeof *omitted, by_total);
    for (size_t i = 0; i < graph->omitted_match_count; i++)
        graph->omitted_matches[i] = omitted[i].node;
}

static bool choose_nodes(struct work *work, struct call_graph *graph, struct error *err)
{
    const struct plan *plan = &work->plan;
    score_groups(work, graph);
    size_t eligible = set_faint_aside(work->candidates, graph->available_nodes, plan->query.limit);
    size_t count = query_limited(&plan->query, eligible);
    array_sort_first(work->candidates, eligible, count, sizeof *work->candidates, by_score);
    qsort(work->candidates, count, sizeof *work->candidates, by_total);

    size_t group_count = plan->table->groups.count;
    work->node_of_group = array_new(group_count, sizeof *work->node_of_group);
    graph->nodes = array_new(count, sizeof *graph->nodes);
    if (!work->node_of_group || !graph->nodes)
        return error_memory(err);
    for (size_t group = 0; group < group_count; group++)
        work->node_of_group[group] = NO_GROUP;
    graph->node_count = count;
    for (size_t i = 0; i < count; i++) {
        graph->nodes[i] = work->candidates[i].node;
        work->node_of_group[work->candidates[i].group] = i;
    }
    for (size_t i = count; i < graph->available_nodes; i++)
        graph->omitted_self += work->candidates[i].node.self;
    if (plan->query.search)
        find_matches(work, graph, plan->query.search);
    return true;
}

/* ---- The edges ---- */

static int by_size(const void *left, const void *right)
{
    const struct call_edge *a = left, *b = right;
    if (llabs(a->value) != llabs(b->value))
        return llabs(a->value) > llabs(b->value) ? -1 : 1;
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    return (a->callee > b->callee) - (a->callee < b->callee);
}

static bool list_edges(const struct work *work, struct call_graph *graph, struct error *err)
{
    const struct plan *plan = &work->plan;
    graph->edges = array_new(work->links.list.count, sizeof *graph->edges);
    if (!graph->edges)
        return error_memory(err);
    for (size_t i = 0; i < work->links.list.count; i++) {
        const struct link *link = &work->links.list.items[i];
        struct call_edge edge = {
            .caller = work->node_of_group[link->caller],
            .callee = work->node_of_group[link->callee],
            .value = plan_value(plan, link->all.sums),
            .old = plan_old_value(plan, link->all.sums),
            .direct = plan_value(plan, link->direct.sums),
            .is_indirect = link->is_indirect,
        };
        if (edge.value == 0)
            continue;
        assert(edge.caller != NO_GROUP && edge.callee != NO_GROUP);
        graph->edges[graph->edge_count++] = edge;
    }
    qsort(graph->edges, graph->edge_count, sizeof *graph->edges, by_size);
    return true;
}

/* Each node keeps its largest caller and its largest callee, so that none floats free. The room
 * that is left goes to the largest of the other edges, but if nodes are left out, to no faint one.
 */
static bool prune_edges(struct call_graph *graph, size_t limit, struct error *err)
{
    size_t room = EDGES_PER_NODE * limit;
    double faintest = 0;
    if (graph->node_count < graph->available_nodes)
        faintest = FAINTEST_EDGE * fabs((double)graph->summary.total) / (double)limit;

    struct ties {
        bool has_caller, has_callee;
    } *ties = array_new(graph->node_count, sizeof *ties);
    bool *is_needed = array_new(graph->edge_count, sizeof *is_needed);
    if (!ties || !is_needed) {
        free(ties);
        free(is_needed);
        return error_memory(err);
    }
    for (size_t i = 0; i < graph->edge_count; i++) {
        const struct call_edge *edge = &graph->edges[i];
        if (ties[edge->callee].has_caller && ties[edge->caller].has_callee)
            continue;
        ties[edge->callee].has_caller = true;
        ties[edge->caller].has_callee = true;
        is_needed[i] = true;
        assert(room > 0);
        room--;
    }

    size_t kept = 0;
    for (size_t i = 0; i < graph->edge_count; i++) {
        bool is_faint = fabs((double)graph->edges[i].value) < faintest;
        if (!is_needed[i] && (room == 0 || is_faint)) {
            if (graph->omitted_edge == 0)
                graph->omitted_edge = graph->edges[i].value;
            continue;
        }
        if (!is_needed[i])
            room--;
        graph->edges[kept++] = graph->edges[i];
    }
    graph->edge_count = kept;
    free(ties);
    free(is_needed);
    return true;
}

static bool choose_edges(struct work *work, struct call_graph *graph, struct error *err)
{
    if (graph->node_count < graph->available_nodes && !find_links(work, err))
        return false;
    if (!list_edges(work, graph, err))
        return false;
    size_t limit = work->plan.query.limit;
    if (limit > 0 && !prune_edges(graph, limit, err))
        return false;
    graph->omitted_edges = graph->available_edges;
    for (size_t i = 0; i < graph->edge_count; i++)
        if (graph->edges[i].direct != 0)
            graph->omitted_edges--;
    return true;
}

/* ---- The whole ---- */

static bool build(struct work *work, struct call_graph *graph, struct error *err)
{
    work->candidates = array_new(work->plan.table->groups.count, sizeof *work->candidates);
    if (!work->candidates)
        return error_memory(err);
    for (size_t i = 0; i < work->plan.term_count; i++)
        if (!select_stacks(work, i, err))
            return false;
    if (!weigh_groups(work, graph, err))
        return false;
    if (!mark_focused(work, err))
        return false;
    if (!find_links(work, err))
        return false;
    if (!choose_nodes(work, graph, err))
        return false;
    return choose_edges(work, graph, err);
}

bool query_call_graph(struct engine *engine, const struct query *query, struct call_graph *graph,
                      struct error *err)
{
    *graph = (struct call_graph){0};
    struct work work = {0};
    bool has_path = query->path.count > 0;
    bool ok = plan_open(&work.plan, engine, query, has_path ? PLAN_DRILLDOWN : 0, err);
    if (ok)
        ok = build(&work, graph, err);

    for (size_t i = 0; i < TERM_LIMIT; i++) {
        if (has_path)
            free(work.selected[i].before);
        sums_release(work.sums[i]);
    }
    links_free(&work.links);
    free(work.candidates);
    free(work.node_of_group);
    plan_close(&work.plan);
    if (!ok)
        call_graph_free(graph);
    return ok;
}

void call_graph_free(struct call_graph *graph)
{
    free(graph->nodes);
    free(graph->edges);
    *graph = (struct call_graph){0};
}
