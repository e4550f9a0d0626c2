#include "answer/stack_lister.h"

#include <string.h>

static struct listed_node innermost_listed(const struct stack_lister *lister)
{
    if (lister->listed.count == 0)
        return (struct listed_node){ROOT_NODE, 0};
    return lister->listed.items[lister->listed.count - 1];
}

static void keep_ancestors_of(struct stack_lister *lister, uint32_t node)
{
    while (lister->listed.count > 0) {
        uint32_t last = innermost_listed(lister).node;
        if (last <= node && node < lister->selection->ends[last])
            return;
        lister->listed.count--;
    }
}

static bool make_room(struct stack_lister *lister, size_t depth)
{
    if (lister->room && depth <= lister->capacity)
        return true;
    size_t capacity = 2 * depth;
    struct stack_entry *room = array_new(capacity, sizeof *room);
    if (!room)
        return false;
    if (lister->room)
        memcpy(room + capacity - lister->capacity, lister->room, lister->capacity * sizeof *room);
    free(lister->room);
    lister->room = room;
    lister->capacity = capacity;
    return true;
}

/* Adds a node on the inner end. False when memory runs out. */
static bool add_node(struct stack_lister *lister, uint32_t node)
{
    const struct selection *selection = lister->selection;
    struct step_run run = selection_steps(selection, node);
    size_t depth = innermost_listed(lister).depth + (run.end - run.first);
    if (!make_room(lister, depth))
        return false;
    struct stack_entry *entry = lister->room + lister->capacity - depth;
    for (uint32_t i = run.first; i < run.end; i++)
        *entry++ = stack_entry_of_step(lister->table, selection, node, selection->steps[i]);
    return array_push(&lister->listed, (struct listed_node){node, depth});
}

bool stack_lister_list(struct stack_lister *lister, uint32_t node, struct stack *stack,
                       struct error *err)
{
    const struct selection *selection = lister->selection;
    uint32_t shown = selection_nearest_shown(selection, node);
    size_t left_out = 0; /* of the steps of that node's frame */
    if (lister->drilldown && lister->drilldown->anchors) {
        shown = lister->drilldown->anchors[node];
        left_out = drilldown_anchor_steps(lister->drilldown, shown).first -
                   selection_steps(selection, shown).first;
    }
    keep_ancestors_of(lister, shown);
    struct listed_node kept = innermost_listed(lister);

    lister->missing.count = 0;
    for (; shown != kept.node; shown = selection_shown_caller(selection, shown))
        if (!array_push(&lister->missing, shown))
            return error_memory(err);
    for (size_t i = lister->missing.count; i > 0; i--)
        if (!add_node(lister, lister->missing.items[i - 1]))
            return error_memory(err);

    size_t depth = innermost_listed(lister).depth - left_out;
    size_t shared = kept.depth < depth ? kept.depth : depth;
    if (shared > lister->last_depth)
        shared = lister->last_depth;
    lister->last_depth = depth;
    *stack = (struct stack){
        .profile = selection->profile,
        .node = node,
        .entries = depth ? lister->room + lister->capacity - depth : NULL,
        .depth = depth,
        .shared = shared,
    };
    return true;
}

void stack_lister_free(struct stack_lister *lister)
{
    free(lister->room);
    array_free(&lister->listed);
    array_free(&lister->missing);
}
