/* A stack is read one group at a time, and `struct reading` says how far that has come.
 *
 * From the innermost frame, each stack is read on its own when it is asked about: that takes only
 * as many steps as the path has. From the outermost frame, a stack goes on from where its parent's
 * stopped, so one pass over the tree reads them all. */
#include "query/drilldown.h"

#include <assert.h>
#include <string.h>

#include "base/cancel.h"

bool path_find(struct path *path, const struct query *query, const struct group_table *table,
               struct error *err)
{
    for (size_t i = 0; i < query->path.count; i++) {
        uint32_t group = group_table_find(table, query->path.items[i], err);
        if (group == NO_GROUP)
            return false;
        if (!array_push(&path->groups, group))
            return error_memory(err);
    }
    if (!query->fold)
        return true;

    path->first_index = array_new(table->groups.count, sizeof *path->first_index);
    if (!path->first_index)
        return error_memory(err);
    memset(path->first_index, 0xFF, table->groups.count * sizeof *path->first_index);
    for (size_t i = path->groups.count; i-- > 0;)
        path->first_index[path->groups.items[i]] = i;
    return true;
}

void path_free(struct path *path)
{
    array_free(&path->groups);
    free(path->first_index);
}

enum stage {
    ON_PATH,   /* every group so far was the path's */
    OFF_PATH,  /* one was not */
    AT_NEXT,   /* the group after the path was the last to be read */
    PAST_NEXT, /* more have followed it */
};

/* A zeroed one is at the start of a stack. */
struct reading {
    enum stage stage;
    uint32_t matched;    /* groups of the path */
    uint32_t next_group; /* from AT_NEXT on */
};

/* Whether the query folds recursion, and the stack has had this group before. */
static inline bool is_folded(const struct path *path, const struct reading *reading, uint32_t group)
{
    if (!path->first_index)
        return false;
    if (path->first_index[group] < reading->matched)
        return true;
    return reading->stage == AT_NEXT && group == reading->next_group;
}

static inline void read_group(const struct path *path, struct reading *reading, uint32_t group)
{
    if (is_folded(path, reading, group))
        return;
    switch (reading->stage) {
    case ON_PATH:
        if (reading->matched == path->groups.count) {
            reading->stage = AT_NEXT;
            reading->next_group = group;
        } else if (group == path->groups.items[reading->matched]) {
            reading->matched++;
        } else {
            reading->stage = OFF_PATH;
        }
        break;
    case AT_NEXT:
        reading->stage = PAST_NEXT;
        break;
    case OFF_PATH:
    case PAST_NEXT:
        break;
    }
}

/* The next group of a stack that ends where the reading stands. */
static uint32_t outcome(const struct path *path, const struct reading *reading)
{
    if (reading->stage == OFF_PATH)
        return NO_GROUP;
    if (reading->stage != ON_PATH)
        return reading->next_group;
    /* One can drill into the row of the stacks that end, so a path may itself end in GROUP_END. */
    for (size_t i = reading->matched; i < path->groups.count; i++)
        if (path->groups.items[i] != GROUP_END)
            return NO_GROUP;
    return GROUP_END;
}

struct step_run drilldown_anchor_steps(const struct drilldown *drilldown, uint32_t anchor)
{
    const struct selection *selection = drilldown->selection;
    uint32_t first_group = drilldown->path->groups.items[0];
    struct step_run run = selection_steps(selection, anchor);
    while (run.first < run.end && selection->steps[run.first].group != first_group)
        run.first++;
    return run;
}

struct next_step drilldown_read_outwards(const struct drilldown *drilldown, uint32_t node)
{
    const struct selection *selection = drilldown->selection;
    assert(!selection->query->inverted);
    struct reading reading = {0};
    struct step_run run = selection_steps(selection, node);
    if (drilldown->anchors)
        run = drilldown_anchor_steps(drilldown, node);
    while (node != ROOT_NODE) {
        for (uint32_t step = run.first; step < run.end; step++) {
            read_group(drilldown->path, &reading, selection->steps[step].group);
            if (reading.stage != ON_PATH)
                return (struct next_step){outcome(drilldown->path, &reading), step};
        }
        node = selection_shown_caller(selection, node);
        run = selection_steps(selection, node);
    }
    return (struct next_step){.group = outcome(drilldown->path, &reading)};
}

/* A stack whose own frame is no anchor is read as its parent's is. */
static bool read_from_anchors(struct drilldown *drilldown, struct error *err)
{
    const struct selection *selection = drilldown->selection;
    uint32_t *anchors = array_new(selection->node_count, sizeof *anchors);
    uint32_t *next_groups = array_new(selection->node_count, sizeof *next_groups);
    drilldown->anchors = anchors;
    drilldown->next_groups = next_groups;
    if (!anchors || !next_groups)
        return error_memory(err);

    next_groups[ROOT_NODE] = NO_GROUP;
    for (uint32_t node = ROOT_NODE + 1; node < selection->node_count; node++) {
        if (!cancel_check_step(node, err))
            return false;
        struct step_run run = drilldown_anchor_steps(drilldown, node);
        if (run.first < run.end) {
            anchors[node] = node;
            next_groups[node] = drilldown_read_outwards(drilldown, node).group;
        } else {
            anchors[node] = anchors[selection->nodes[node].parent];
            next_groups[node] = next_groups[selection->nodes[node].parent];
        }
    }
    return true;
}

/* A node whose subtree is being read. */
struct ancestor {
    uint32_t node;
    struct reading reading;
};

static bool read_inwards(struct drilldown *drilldown, struct error *err)
{
    const struct selection *selection = drilldown->selection;
    ARRAY(struct ancestor) ancestors = {0};
    uint32_t node = ROOT_NODE;
    while (node < selection->node_count) {
        struct reading reading = {0};
        if (node != ROOT_NODE) {
            while (ancestors.items[ancestors.count - 1].node != selection->nodes[node].parent)
                ancestors.count--;
            reading = ancestors.items[ancestors.count - 1].reading;
        }
        struct step_run run = selection_steps(selection, node);
        for (uint32_t step = run.end; step > run.first; step--)
            read_group(drilldown->path, &reading, selection->steps[step - 1].group);
        uint32_t next_group = outcome(drilldown->path, &reading);

        /* No further frame can change these two, so they hold for the whole subtree. */
        if (reading.stage == OFF_PATH || reading.stage == PAST_NEXT) {
            uint32_t end = selection->ends[node];
            while (node < end)
                drilldown->next_groups[node++] = next_group;
            continue;
        }
        drilldown->next_groups[node] = next_group;
        drilldown->last_bits[node / 8] |= 1u << node % 8;
        if (!array_push(&ancestors, (struct ancestor){node, reading})) {
            array_free(&ancestors);
            return error_memory(err);
        }
        node++;
    }
    array_free(&ancestors);
    return true;
}

bool drilldown_prepare(struct drilldown *drilldown, struct error *err)
{
    const struct selection *selection = drilldown->selection;
    assert(!drilldown->next_groups);
    if (query_starts_anywhere(selection->query))
        return read_from_anchors(drilldown, err);
    if (!selection->query->inverted)
        return true;
    drilldown->next_groups = array_new(selection->node_count, sizeof *drilldown->next_groups);
    drilldown->last_bits = array_new(selection->node_count / 8 + 1, 1);
    if (!drilldown->next_groups || !drilldown->last_bits)
        return error_memory(err);
    return read_inwards(drilldown, err);
}

void drilldown_close(struct drilldown *drilldown)
{
    free(drilldown->next_groups);
    free(drilldown->last_bits);
    free(drilldown->anchors);
    *drilldown = (struct drilldown){0};
}

static inline size_t sift(const struct drilldown *context, struct change *changes, size_t count,
                          bool to_groups)
{
    const struct drilldown drilldown = *context; /* a copy, which no store can change */
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        drilldown_prefetch(&drilldown, changes + i, count - i);
        struct change change = changes[i];
        uint32_t group = drilldown_next_group(&drilldown, change.node);
        if (to_groups)
            change.node = group;
        changes[kept] = change;
        kept += group != NO_GROUP;
    }
    return kept;
}

size_t drilldown_sift(const void *context, struct change *changes, size_t count)
{
    return drilldown_selects_all(context) ? count : sift(context, changes, count, false);
}

size_t drilldown_sift_to_groups(const void *context, struct change *changes, size_t count)
{
    return sift(context, changes, count, true);
}
