#include "answer/stacks.h"

#include "answer/stack_lister.h"
#include "answer/total.h"
#include "base/cancel.h"
#include "query/plan.h"
#include "query/sums.h"

typedef ARRAY(struct stack_entry) entry_list;

struct stack_entry stack_entry_of_step(const struct group_table *table,
                                       const struct selection *selection, uint32_t node,
                                       struct step step)
{
    const struct profile *profile = selection->profile;
    const struct frame *frame = &profile->frames.items[selection->nodes[node].frame];
    return (struct stack_entry){
        .group = &table->groups.items[step.group],
        .frame = frame,
        .position = frame_position(profile, frame, step.place),
        .function = profile_name(profile, profile_function_at(profile, frame, step.place)),
    };
}

struct call_site stack_entry_place(const struct profile *profile, const struct stack_entry *entry)
{
    const struct position *position = entry->position;
    if (!position || position->line <= 0)
        return (struct call_site){0};
    return (struct call_site){profile_name(profile, position->file), position->line};
}

static bool list_entries(const struct plan *plan, const struct selection *selection, uint32_t node,
                         entry_list *entries, struct error *err)
{
    entries->count = 0;
    node = selection_nearest_shown(selection, node);
    for (; node != ROOT_NODE; node = selection_shown_caller(selection, node)) {
        struct step_run run = selection_steps(selection, node);
        for (uint32_t i = run.first; i < run.end; i++) {
            struct stack_entry entry =
                stack_entry_of_step(plan->table, selection, node, selection->steps[i]);
            if (!array_push(entries, entry))
                return error_memory(err);
        }
    }
    return true;
}

/* ---- Every stack ---- */

/* One metric, on the side that is being visited. */
struct weights {
    const struct metric *metric;
    int64_t *of_node; /* raw */
};

struct walk {
    struct plan plan;
    const char *const *metric_names; /* NULL for the plan's own metric */
    size_t metric_count;
    struct weights *weights; /* for each metric */
    int64_t *values;         /* likewise, of the stack at hand */
    stack_visitor *visit;
    void *context;
};

static bool weigh_side(struct walk *walk, size_t side, struct error *err)
{
    for (size_t i = 0; i < walk->metric_count; i++) {
        if (walk->metric_names && !plan_change_metric(&walk->plan, walk->metric_names[i], err))
            return false;
        struct term term = plan_side_term(&walk->plan, side);
        struct weights *weights = &walk->weights[i];
        free(weights->of_node);
        weights->metric = term.metric;
        weights->of_node = term_values(&term, err);
        if (!weights->of_node)
            return false;
    }
    return true;
}

/* Sets the walk's values, and tells whether any is not 0. */
static bool weigh_stack(const struct walk *walk, size_t side, uint32_t node)
{
    bool any = false;
    for (size_t i = 0; i < walk->metric_count; i++) {
        int64_t raw = walk->weights[i].of_node[node];
        walk->values[i] = 0;
        if (raw == 0)
            continue;
        walk->values[i] = metric_scale(walk->weights[i].metric, side == SIDE_BASE ? -raw : raw);
        if (walk->values[i] != 0)
            any = true;
    }
    return any;
}

static bool visit_nodes(struct walk *walk, size_t index, struct stack_lister *lister,
                        struct error *err)
{
    const struct side *side = &walk->plan.sides[index];
    for (uint32_t node = 0; node < side->selection.node_count; node++) {
        if (!cancel_check_step(node, err))
            return false;
        if (!weigh_stack(walk, index, node) || !drilldown_selects(&side->drilldown, node))
            continue;
        struct stack stack;
        if (!stack_lister_list(lister, node, &stack, err))
            return false;
        stack.values = walk->values;
        if (!walk->visit(walk->context, &stack, err))
            return false;
    }
    return true;
}

static bool visit_side(struct walk *walk, size_t index, struct error *err)
{
    struct stack_lister lister = {.table = walk->plan.table,
                                  .selection = &walk->plan.sides[index].selection,
                                  .drilldown = &walk->plan.sides[index].drilldown};
    bool ok = visit_nodes(walk, index, &lister, err);
    stack_lister_free(&lister);
    return ok;
}

static bool visit_sides(struct walk *walk, struct error *err)
{
    walk->weights = array_new(walk->metric_count, sizeof *walk->weights);
    walk->values = array_new(walk->metric_count, sizeof *walk->values);
    if (!walk->weights || !walk->values)
        return error_memory(err);
    for (size_t side = 0; side < walk->plan.side_count; side++)
        if (!weigh_side(walk, side, err) || !visit_side(walk, side, err))
            return false;
    return true;
}

bool query_stacks(struct engine *engine, const struct query *query, const char *const *metrics,
                  size_t metric_count, stack_visitor *visit, void *context, struct summary *summary,
                  struct error *err)
{
    struct walk walk = {.metric_count = 1, .visit = visit, .context = context};
    if (metric_count > 0) {
        walk.metric_names = metrics;
        walk.metric_count = metric_count;
    }
    bool ok = plan_open(&walk.plan, engine, query, PLAN_DRILLDOWN, err);
    if (ok && summary)
        ok = total_of_plan(&walk.plan, summary, err);
    if (ok)
        ok = visit_sides(&walk, err);

    for (size_t i = 0; walk.weights && i < walk.metric_count; i++)
        free(walk.weights[i].of_node);
    free(walk.weights);
    free(walk.values);
    plan_close(&walk.plan);
    return ok;
}

/* ---- The largest stack ---- */

static uint32_t find_heaviest(const struct term *term, const struct sums *sums)
{
    const struct selection *selection = term->selection;
    uint32_t heaviest = ROOT_NODE;
    int64_t most = term->is_signed ? INT64_MIN : 0;
    uint32_t node = ROOT_NODE;
    while (node < selection->node_count) {
        if (!term->is_signed && sums_subtree(sums, selection, node) <= most) {
            node = selection->ends[node]; /* nothing in it can be heavier */
            continue;
        }
        int64_t value = sums_own(sums, node);
        if (value > most && value != 0 && drilldown_selects(term->drilldown, node)) {
            most = value;
            heaviest = node;
        }
        node++;
    }
    return heaviest;
}

static bool list_main_stack(const struct plan *plan, entry_list *entries, struct error *err)
{
    struct term term = plan_side_term(plan, SIDE_MAIN);
    struct sums *sums = sums_acquire(&term, err);
    if (!sums)
        return false;
    uint32_t node = find_heaviest(&term, sums);
    sums_release(sums);

    /* The filters chose the stack, but it is given with all its frames. */
    const struct query unfiltered = {.by = plan->query.by};
    struct selection whole;
    bool ok = engine_select(plan->engine, SIDE_MAIN, term.metric->tree, &unfiltered, &whole, err);
    if (ok)
        ok = list_entries(plan, &whole, node, entries, err);
    selection_close(&whole);
    return ok;
}

bool query_main_stack(struct engine *engine, const struct query *query,
                      struct stack_entry **entries, size_t *depth, struct error *err)
{
    struct plan plan;
    entry_list list = {0};
    bool ok = plan_open(&plan, engine, query, PLAN_DRILLDOWN | PLAN_NO_BASE, err);
    if (ok)
        ok = list_main_stack(&plan, &list, err);
    plan_close(&plan);
    if (!ok)
        array_free(&list);
    *entries = list.items;
    *depth = list.count;
    return ok;
}

/* ---- Which stacks are selected ---- */

static uint8_t *flag_selected_nodes(const struct side *side, struct error *err)
{
    uint8_t *selected = array_new(side->selection.node_count, 1);
    if (!selected) {
        error_memory(err);
        return NULL;
    }
    for (uint32_t node = 0; node < side->selection.node_count; node++)
        selected[node] = drilldown_selects(&side->drilldown, node);
    return selected;
}

uint8_t *query_selected_nodes(struct engine *engine, const struct query *query, struct error *err)
{
    struct plan plan;
    uint8_t *selected = NULL;
    if (plan_open(&plan, engine, query, PLAN_DRILLDOWN | PLAN_NO_BASE, err))
        selected = flag_selected_nodes(&plan.sides[SIDE_MAIN], err);
    plan_close(&plan);
    return selected;
}
