/* Which row a stack falls into: the group that follows the query's path in it. */
#include "query/selection.h"

/* While a stack has not got past the path, its row is this plus how many groups it has matched. */
#define ROW_PENDING (UINT32_C(1) << 31)

/* The state of a stack after one more group. */
static uint32_t advance(const struct path *path, uint32_t state, uint32_t group)
{
    if (state == NO_GROUP)
        return state;
    size_t matched = state & ROW_PENDING ? state & ~ROW_PENDING : path->groups.count;
    if (path_folds(path, group, matched))
        return state;
    if (!(state & ROW_PENDING))
        return path->first_index && (group | ROW_ENDS_STACK) == state ? state
                                                                      : state & ~ROW_ENDS_STACK;
    if (matched == path->groups.count)
        return group | ROW_ENDS_STACK;
    return group == path->groups.items[matched] ? state + 1 : NO_GROUP;
}

/* The row of a stack that ends in this state. A path may itself end in GROUP_END. */
static uint32_t settle(const struct path *path, uint32_t state)
{
    if (state == NO_GROUP || !(state & ROW_PENDING))
        return state;
    for (size_t i = state & ~ROW_PENDING; i < path->groups.count; i++)
        if (path->groups.items[i] != GROUP_END)
            return NO_GROUP;
    return GROUP_END | ROW_ENDS_STACK;
}

uint32_t selection_follow_path(const struct selection *selection, uint32_t node)
{
    uint32_t state = ROW_PENDING;
    while (node != ROOT_NODE) {
        for (struct step_run run = selection_steps(selection, node); run.first < run.end;) {
            state = advance(selection->path, state, selection->steps[run.first++].group);
            if (state == NO_GROUP || !(state & ROW_PENDING))
                return state == NO_GROUP ? state : state & ~ROW_ENDS_STACK;
        }
        node = selection_visible(selection, selection->nodes[node].parent);
    }
    return settle(selection->path, state) == NO_GROUP ? NO_GROUP : GROUP_END;
}

/* From the outermost frame, a stack's state follows from its parent's. Once that can no longer
 * change, it holds for the whole subtree. */
bool selection_prepare_rows(struct selection *selection, struct error *err)
{
    if (!selection->query->inverted || selection->inverted)
        return true;
    uint32_t *states = selection->inverted = array_new(selection->node_count, sizeof *states);
    if (!states)
        return error_memory(err);
    ARRAY(uint32_t) pending = {0};
    bool ok = array_push(&pending, ROOT_NODE);
    states[ROOT_NODE] = ROW_PENDING;
    for (uint32_t node = 1; ok && node < selection->node_count;) {
        uint32_t state = states[selection->nodes[node].parent];
        for (struct step_run run = selection_steps(selection, node); run.first < run.end;)
            state = advance(selection->path, state, selection->steps[--run.end].group);
        bool is_final = state == NO_GROUP || !(state & (ROW_PENDING | ROW_ENDS_STACK));
        if (!is_final && state & ROW_PENDING)
            ok = array_push(&pending, node);
        for (uint32_t end = is_final ? selection->ends[node] : node + 1; node < end;)
            states[node++] = state;
    }
    for (size_t i = 0; i < pending.count; i++)
        states[pending.items[i]] = settle(selection->path, states[pending.items[i]]);
    array_free(&pending);
    return ok || error_memory(err);
}
