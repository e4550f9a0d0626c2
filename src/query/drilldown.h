/* Drilling down: which stacks start with the query's path, and which group comes next in each. That
 * next group is the stack's row in a table, and its layer in a chart.
 *
 * Stacks are read from the innermost frame, or from the outermost if the query is inverted. With
 * the path `make, add`:
 *
 *     stack, as it is read       next group
 *     make, add, load, main      load
 *     make, add                  GROUP_END
 *     make, copy, main           NO_GROUP: it is not selected
 *     make, add, make, load      make, or load if the query folds recursion
 *     sub, make, add, load       NO_GROUP, or load if the path starts anywhere
 */
#ifndef QUERY_DRILLDOWN_H
#define QUERY_DRILLDOWN_H

#include "query/selection.h"

/* The groups of a query's path. */
struct path {
    ARRAY(uint32_t) groups;
    /* Only if the query folds. For each group, where the path first has it; UINT32_MAX if nowhere.
     */
    uint32_t *first_index;
};

/* Fills a zeroed path. Free it even if this fails. */
bool path_find(struct path *path, const struct query *query, const struct group_table *table,
               struct error *err);
void path_free(struct path *path);

struct drilldown {
    const struct selection *selection;
    const struct path *path;
    /* drilldown_prepare() makes these, with an item for each node. */
    uint32_t *next_groups; /* only if the query is inverted, or its path starts anywhere */
    uint8_t *last_bits;    /* only if it is inverted: a bit, see drilldown_next_is_last() */
    /* Only if its path starts anywhere: the nearest node at or above this one whose frame has the
     * path's first group, or else the root. */
    uint32_t *anchors;
};

/* Must come before drilldown_next_group(). It takes a pass over the tree if the query is inverted,
 * or its path starts anywhere. */
bool drilldown_prepare(struct drilldown *drilldown, struct error *err);
void drilldown_close(struct drilldown *drilldown);

/* The steps of an anchor's frame, less those inside the path's first group. */
struct step_run drilldown_anchor_steps(const struct drilldown *drilldown, uint32_t anchor);

struct next_step {
    uint32_t group;
    uint32_t step; /* that has it, unless it is NO_GROUP or GROUP_END */
};

/* For the two below: reads a stack outwards from a shown node, or from an anchor. */
struct next_step drilldown_read_outwards(const struct drilldown *drilldown, uint32_t node);

/* The group that follows the path in this node's stack: GROUP_END if none does, and NO_GROUP if
 * the stack is not selected. */
static inline uint32_t drilldown_next_group(const struct drilldown *drilldown, uint32_t node)
{
    const struct selection *selection = drilldown->selection;
    if (!selection_keeps(selection, node))
        return NO_GROUP;
    if (drilldown->next_groups)
        return drilldown->next_groups[node];

    /* The innermost group settles it for most stacks. */
    uint32_t innermost = selection_innermost_group(selection, node);
    if (drilldown->path->groups.count == 0)
        return innermost;
    if (innermost != drilldown->path->groups.items[0])
        return NO_GROUP;
    return drilldown_read_outwards(drilldown, selection_nearest_shown(selection, node)).group;
}

/* The same with its step, for a query that has a path and is not inverted. */
static inline struct next_step drilldown_next_step(const struct drilldown *drilldown, uint32_t node)
{
    const struct selection *selection = drilldown->selection;
    const struct next_step none = {.group = NO_GROUP};
    if (!selection_keeps(selection, node))
        return none;
    if (drilldown->anchors) {
        if (drilldown->next_groups[node] == NO_GROUP)
            return none;
        return drilldown_read_outwards(drilldown, drilldown->anchors[node]);
    }
    if (selection_innermost_group(selection, node) != drilldown->path->groups.items[0])
        return none;
    return drilldown_read_outwards(drilldown, selection_nearest_shown(selection, node));
}

/* Whether an inverted stack ends with its next group. */
static inline bool drilldown_next_is_last(const struct drilldown *drilldown, uint32_t node)
{
    return drilldown->last_bits[node / 8] & (1u << node % 8);
}

static inline bool drilldown_selects(const struct drilldown *drilldown, uint32_t node)
{
    return drilldown_next_group(drilldown, node) != NO_GROUP;
}

static inline bool drilldown_selects_all(const struct drilldown *drilldown)
{
    return !drilldown->selection->kept && drilldown->path->groups.count == 0;
}

/* Two change_sifters, whose context is a drilldown. Both drop the changes of stacks that are not
 * selected, and the second puts each one's next group in place of its node. */
size_t drilldown_sift(const void *context, struct change *changes, size_t count);
size_t drilldown_sift_to_groups(const void *context, struct change *changes, size_t count);

/* How many changes ahead a pass asks for their nodes, which in a trace are all over the tree. */
#define PREFETCH_DISTANCE 48

/* Fetches what drilldown_next_group() will read for one of the `count` changes that are ahead. As a
 * function of its own, gcc would find it to have no effect, and drop it. */
__attribute__((always_inline)) static inline void
drilldown_prefetch(const struct drilldown *drilldown, const struct change *ahead, size_t count)
{
    if (count <= PREFETCH_DISTANCE)
        return;
    const struct selection *selection = drilldown->selection;
    uint32_t far = ahead[PREFETCH_DISTANCE].node;
    uint32_t near = ahead[PREFETCH_DISTANCE / 2].node;
    if (selection->kept)
        __builtin_prefetch(&selection->kept[far]);
    if (drilldown->next_groups) {
        __builtin_prefetch(&drilldown->next_groups[far]);
    } else if (selection->nearest_shown) {
        __builtin_prefetch(&selection->nearest_shown[far]);
        __builtin_prefetch(&selection->nodes[selection->nearest_shown[near]]);
    } else {
        __builtin_prefetch(&selection->nodes[far]);
    }
}

#endif
