#include "answer/matching.h"

#include <assert.h>

#include "base/cancel.h"

static bool run_matches(const struct matching *matching, const struct selection *selection,
                        struct step_run run)
{
    for (uint32_t step = run.first; step < run.end; step++)
        if (matching->of_group[selection->steps[step].group])
            return true;
    return false;
}

bool matching_open(struct matching *matching, const struct plan *plan, struct error *err)
{
    assert(plan->query.search);
    const struct group_table *table = plan->table;
    *matching = (struct matching){.plan = plan, .of_group = array_new(table->groups.count, 1)};
    if (!matching->of_group)
        return error_memory(err);
    for (size_t i = GROUP_UNKNOWN; i < table->groups.count; i++) {
        if (!cancel_check_step(i, err))
            return false;
        matching->of_group[i] = group_matches(&table->groups.items[i], plan->query.search);
    }
    for (size_t i = 0; plan->query.fold && i < plan->path.groups.count; i++)
        matching->of_group[plan->path.groups.items[i]] = 0;

    for (size_t term = 0; term < plan->term_count; term++) {
        const struct selection *selection = plan->terms[term].selection;
        size_t frame_count = selection->profile->frames.count;
        uint8_t *of_frame = array_new(frame_count, 1);
        if (!of_frame)
            return error_memory(err);
        matching->of_frame[term] = of_frame;
        for (size_t i = 0; i < frame_count; i++) {
            struct step_run run = {selection->first_step[i], selection->first_step[i + 1]};
            of_frame[i] = run_matches(matching, selection, run);
            matching->has_any |= of_frame[i];
        }
    }
    return true;
}

void matching_close(struct matching *matching)
{
    free(matching->of_group);
    for (size_t term = 0; term < TERM_LIMIT; term++) {
        free(matching->of_frame[term]);
        free(matching->outside[term]);
        free(matching->inside[term]);
    }
    *matching = (struct matching){0};
}

/* NULL when memory runs out, as for the next. */
static uint8_t *look_outwards(const struct selection *selection, const uint8_t *of_frame)
{
    uint8_t *outside = array_new(selection->node_count, 1);
    if (!outside)
        return NULL;
    const struct node *nodes = selection->nodes;
    for (uint32_t node = ROOT_NODE + 1; node < selection->node_count; node++)
        outside[node] = outside[nodes[node].parent] | of_frame[nodes[node].frame];
    return outside;
}

static int64_t *look_inwards(const struct selection *selection, const uint8_t *of_frame,
                             const struct sums *sums)
{
    int64_t *inside = array_new(selection->node_count, sizeof *inside);
    if (!inside)
        return NULL;
    const struct node *nodes = selection->nodes;
    for (uint32_t node = selection->node_count - 1; node > ROOT_NODE; node--) {
        int64_t amount = inside[node];
        if (of_frame[nodes[node].frame])
            amount = sums_subtree(sums, selection, node);
        if (amount != 0)
            inside[nodes[node].parent] += amount;
    }
    return inside;
}

bool matching_look_ahead(struct matching *matching, const struct child_finder *finder,
                         struct error *err)
{
    const struct plan *plan = matching->plan;
    for (size_t term = 0; matching->has_any && term < plan->term_count; term++) {
        const struct selection *selection = plan->terms[term].selection;
        const uint8_t *of_frame = matching->of_frame[term];
        if (plan->query.inverted)
            matching->inside[term] = look_inwards(selection, of_frame, finder->sums[term]);
        else
            matching->outside[term] = look_outwards(selection, of_frame);
        if (!matching->inside[term] && !matching->outside[term])
            return error_memory(err);
    }
    return true;
}

static int64_t ahead_of_cursor(const struct matching *matching, struct cursor cursor, bool started)
{
    const struct selection *selection = matching->plan->terms[cursor.term].selection;
    struct step_run rest_of_frame = selection_steps(selection, cursor.node);
    if (matching->plan->query.inverted) {
        rest_of_frame.end = cursor.step;
        if (run_matches(matching, selection, rest_of_frame))
            return cursor.value;
        return matching->inside[cursor.term][cursor.node];
    }

    if (matching->outside[cursor.term][selection->nodes[cursor.node].parent])
        return cursor.value;
    if (started)
        rest_of_frame.first = cursor.step + 1;
    return run_matches(matching, selection, rest_of_frame) ? cursor.value : 0;
}

void matching_ahead(const struct matching *matching, const struct child_finder *finder,
                    const struct bundle *bundle, int64_t raw[TERM_LIMIT])
{
    if (!matching->has_any)
        return;
    for (size_t i = bundle->first; i < bundle->first + bundle->count; i++) {
        struct cursor cursor = finder->pool.items[i];
        raw[cursor.term] += ahead_of_cursor(matching, cursor, bundle->group != NO_GROUP);
    }
}
