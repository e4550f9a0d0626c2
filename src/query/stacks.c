/* Whole stacks, and the questions that need no rows. */
#include "query/plan.h"

typedef ARRAY(struct stack_entry) entry_list;

static bool list_entries(const struct plan *plan, const struct selection *selection, uint32_t node,
                         entry_list *entries, struct error *err)
{
    const struct profile *profile = selection->profile;
    entries->count = 0;
    for (node = selection_visible(selection, node); node != ROOT_NODE;
         node = selection_visible(selection, selection->nodes[node].parent)) {
        const struct frame *frame = &profile->frames.items[selection->nodes[node].frame];
        for (struct step_run run = selection_steps(selection, node); run.first < run.end;) {
            struct step step = selection->steps[run.first++];
            struct stack_entry entry = {
                .group = &plan->table->groups.items[step.group],
                .frame = frame,
                .position = frame_position(profile, frame, step.place),
                .function = profile_name(profile, profile_function_at(profile, frame, step.place)),
            };
            if (!array_push(entries, entry))
                return error_memory(err);
        }
    }
    return true;
}

/* One side as a single term: over a range, only the changes within it. */
static struct term term_of_side(const struct plan *plan, size_t side)
{
    struct term term = plan->terms[side];
    if (plan->term_count > plan->side_count && plan->terms[1].count) {
        term.changes += plan->terms[1].count;
        term.count -= plan->terms[1].count;
        term.is_signed = true;
    }
    return term;
}

static struct summary add_up(const struct plan *plan)
{
    int64_t total[TERM_LIMIT] = {0};
    for (size_t i = 0; i < plan->term_count; i++) {
        const struct term *term = &plan->terms[i];
        const struct selection *selection = term->selection;
        bool all = !selection->kept && !plan->path.groups.count;
        int64_t sum = 0;
        for (size_t j = 0; j < term->count; j++)
            if (all || selection_row(selection, term->changes[j].node) != NO_GROUP)
                sum += term->changes[j].delta;
        total[i] = sum;
    }
    return plan_summary(plan, total);
}

struct walk {
    struct plan plan;
    size_t metric_count;
    const struct metric *metrics[PROFILE_METRIC_LIMIT];
    int64_t *weights[PROFILE_METRIC_LIMIT];
    entry_list entries;
};

static bool weigh_metrics(struct walk *walk, size_t side, const char *const *names,
                          struct error *err)
{
    for (size_t i = 0; i < walk->metric_count; i++) {
        free(walk->weights[i]);
        walk->weights[i] = NULL;
        if (names && !plan_change_metric(&walk->plan, names[i], err))
            return false;
        walk->metrics[i] = walk->plan.sides[side].metric;
        struct term term = term_of_side(&walk->plan, side);
        if (!(walk->weights[i] = term_values(&term, err)))
            return false;
    }
    return true;
}

static bool visit_side(struct walk *walk, size_t side, stack_visitor *visit, void *context,
                       struct error *err)
{
    const struct selection *selection = &walk->plan.sides[side].selection;
    int64_t values[PROFILE_METRIC_LIMIT];
    for (uint32_t node = 0; node < selection->node_count; node++) {
        bool any = false;
        for (size_t i = 0; i < walk->metric_count; i++) {
            int64_t raw = walk->weights[i][node];
            values[i] = raw ? metric_scale(walk->metrics[i], side ? -raw : raw) : 0;
            any = any || values[i];
        }
        if (!any || selection_row(selection, node) == NO_GROUP)
            continue;
        if (!list_entries(&walk->plan, selection, node, &walk->entries, err))
            return false;
        struct stack stack = {selection->profile, node, walk->entries.items, walk->entries.count,
                              values};
        if (!visit(context, &stack, err))
            return false;
    }
    return true;
}

bool query_stacks(struct engine *engine, const struct query *query, const char *const *metrics,
                  size_t metric_count, stack_visitor *visit, void *context, struct summary *summary,
                  struct error *err)
{
    struct walk walk = {.metric_count = metric_count ? metric_count : 1};
    bool ok = plan_open(&walk.plan, engine, query, PLAN_ROWS, err);
    if (ok && summary)
        *summary = add_up(&walk.plan);
    for (size_t side = 0; ok && side < walk.plan.side_count; side++)
        ok = weigh_metrics(&walk, side, metric_count ? metrics : NULL, err) &&
             visit_side(&walk, side, visit, context, err);
    for (size_t i = 0; i < walk.metric_count; i++)
        free(walk.weights[i]);
    array_free(&walk.entries);
    plan_close(&walk.plan);
    return ok;
}

static bool find_heaviest(const struct plan *plan, uint32_t *heaviest, struct error *err)
{
    const struct selection *selection = &plan->sides[0].selection;
    struct term term = term_of_side(plan, 0);
    struct sums *sums = sums_acquire(&term, err);
    if (!sums)
        return false;
    int64_t most = INT64_MIN;
    *heaviest = ROOT_NODE;
    for (uint32_t node = 0, count = selection->node_count; node < count; node++) {
        int64_t value = sums_own(sums, node);
        if (!term.is_signed && sums_subtree(sums, selection, node) <= (most > 0 ? most : 0)) {
            node = selection->ends[node] - 1; /* nothing below it can be heavier */
        } else if (value > most && value && selection_row(selection, node) != NO_GROUP) {
            most = value;
            *heaviest = node;
        }
    }
    sums_release(sums);
    return true;
}

bool query_main_stack(struct engine *engine, const struct query *query,
                      struct stack_entry **entries, size_t *depth, struct error *err)
{
    const struct query unfiltered = {.by = query->by};
    struct plan plan;
    struct selection whole = {0};
    entry_list list = {0};
    uint32_t node;
    bool ok = plan_open(&plan, engine, query, PLAN_ROWS | PLAN_NO_BASE, err) &&
              find_heaviest(&plan, &node, err) &&
              selection_open(&whole, engine, 0, plan.summary.metric->tree, &unfiltered, &plan.path,
                             err) &&
              list_entries(&plan, &whole, node, &list, err);
    selection_close(&whole);
    plan_close(&plan);
    if (!ok)
        array_free(&list);
    *entries = list.items;
    *depth = list.count;
    return ok;
}

bool query_summary(struct engine *engine, const struct query *query, struct summary *summary,
                   struct error *err)
{
    struct query plain = *query;
    if (!query->path.count) /* then neither changes a total */
        plain.user_code = plain.inverted = false;
    struct plan plan;
    bool ok = plan_open(&plan, engine, &plain, PLAN_ROWS, err);
    if (ok)
        *summary = add_up(&plan);
    plan_close(&plan);
    return ok;
}

uint8_t *query_selected_nodes(struct engine *engine, const struct query *query, struct error *err)
{
    struct plan plan;
    const struct selection *selection = &plan.sides[0].selection;
    uint8_t *selected = NULL;
    if (plan_open(&plan, engine, query, PLAN_ROWS | PLAN_NO_BASE, err) &&
        !(selected = array_new(selection->node_count, 1)))
        error_memory(err);
    for (uint32_t node = 0; selected && node < selection->node_count; node++)
        selected[node] = selection_row(selection, node) != NO_GROUP;
    plan_close(&plan);
    return selected;
}
