#include "answer/flame_children.h"

static bool add_first_cursors(struct child_finder *finder, size_t index, struct bundle *all,
                              struct error *err)
{
    const struct term *term = &finder->plan->terms[index];
    finder->sums[index] = sums_acquire(term, err);
    const struct sums *sums = finder->sums[index];
    if (!sums)
        return false;
    all->sums[index] = sums_subtree(sums, term->selection, ROOT_NODE);

    if (finder->plan->query.inverted) {
        struct cursor whole = {.node = ROOT_NODE, .term = index, .value = all->sums[index]};
        if (!array_push(&finder->pool, whole))
            return error_memory(err);
        return true;
    }

    uint32_t node_count = term->selection->node_count;
    const uint32_t *anchors = term->drilldown->anchors;
    struct pass pass = term_pass(term);
    size_t most = pass_size(&pass) < node_count ? pass_size(&pass) : node_count;
    if (!array_reserve(&finder->pool, most))
        return error_memory(err);
    for (uint32_t node = 0; node < node_count; node++) {
        struct cursor cursor = {.node = node, .term = index, .value = sums_own(sums, node)};
        if (cursor.value == 0)
            continue;
        if (anchors)
            cursor.node = anchors[node];
        finder->pool.items[finder->pool.count++] = cursor;
    }
    return true;
}

bool child_finder_open(struct child_finder *finder, const struct plan *plan, struct bundle *all,
                       struct error *err)
{
    *finder = (struct child_finder){.plan = plan};
    *all = (struct bundle){.group = NO_GROUP};
    finder->child_of_group = array_new(plan->table->groups.count, sizeof *finder->child_of_group);
    finder->folded = array_new(plan->table->groups.count, 1);
    if (!finder->child_of_group || !finder->folded ||
        !array_reserve(&finder->children, plan->table->groups.count))
        return error_memory(err);
    for (size_t i = 0; i < plan->term_count; i++)
        if (!add_first_cursors(finder, i, all, err))
            return false;
    all->count = finder->pool.count;
    return true;
}

void child_finder_close(struct child_finder *finder)
{
    for (size_t i = 0; i < TERM_LIMIT; i++)
        sums_release(finder->sums[i]);
    array_free(&finder->pool);
    array_free(&finder->moved);
    array_free(&finder->children);
    free(finder->child_of_group);
    free(finder->folded);
}

/* Adds a cursor that has moved to the child of its group. */
static inline void deliver(struct child_finder *finder, struct cursor cursor, uint32_t group)
{
    if (!finder->child_of_group[group]) {
        finder->children.items[finder->children.count++] = (struct bundle){.group = group};
        finder->child_of_group[group] = finder->children.count;
    }
    uint32_t child = finder->child_of_group[group] - 1;
    finder->children.items[child].sums[cursor.term] += cursor.value;

    /* Stacks that have met go on as one. */
    if (finder->moved.count > 0) {
        struct cursor *last = &finder->moved.items[finder->moved.count - 1].cursor;
        if (last->node == cursor.node && last->step == cursor.step && last->term == cursor.term) {
            last->value += cursor.value;
            return;
        }
    }
    if (!array_push(&finder->moved, (struct moved_cursor){cursor, child})) {
        finder->failed = true;
        return;
    }
    finder->children.items[child].count++;
}

static void move_outwards(struct child_finder *finder, struct cursor cursor, bool started)
{
    const struct term *term = &finder->plan->terms[cursor.term];
    const struct selection *selection = term->selection;
    uint32_t node = started ? cursor.node : selection_nearest_shown(selection, cursor.node);
    struct step_run run = selection_steps(selection, node);
    if (started)
        run.first = cursor.step + 1;
    else if (term->drilldown->anchors)
        run = drilldown_anchor_steps(term->drilldown, node);
    while (node != ROOT_NODE) {
        for (; run.first < run.end; run.first++) {
            uint32_t group = selection->steps[run.first].group;
            if (!finder->folded[group]) {
                deliver(finder, (struct cursor){node, run.first, cursor.term, cursor.value}, group);
                return;
            }
        }
        node = selection_shown_caller(selection, node);
        run = selection_steps(selection, node);
    }
}

/* Delivers a subtree at the outermost of these steps that is not folded, if there is one. */
static bool enter(struct child_finder *finder, const struct selection *selection,
                  struct cursor cursor, struct step_run run)
{
    while (run.first < run.end) {
        uint32_t group = selection->steps[--run.end].group;
        if (!finder->folded[group]) {
            cursor.step = run.end;
            deliver(finder, cursor, group);
            return true;
        }
    }
    return false;
}

static void move_inwards(struct child_finder *finder, struct cursor cursor)
{
    const struct term *term = &finder->plan->terms[cursor.term];
    const struct selection *selection = term->selection;
    struct step_run rest_of_frame = {selection_steps(selection, cursor.node).first, cursor.step};
    if (enter(finder, selection, cursor, rest_of_frame))
        return;

    /* Each callee gets a cursor. One that is hidden or folded passes that on to its own. */
    uint32_t end = selection->ends[cursor.node];
    uint32_t node = cursor.node + 1;
    while (node < end) {
        int64_t value = sums_subtree(finder->sums[cursor.term], selection, node);
        struct cursor callee = {.node = node, .term = cursor.term, .value = value};
        bool is_empty = value == 0 && !term->is_signed;
        if (is_empty || enter(finder, selection, callee, selection_steps(selection, node)))
            node = selection->ends[node];
        else
            node++;
    }
}

/* Sorts the moved cursors by child, back into the bundle's own room if they fit. */
static bool settle(struct child_finder *finder, const struct bundle *bundle)
{
    size_t next = bundle->first;
    if (finder->moved.count > bundle->count) {
        if (!array_reserve(&finder->pool, finder->moved.count))
            return false;
        next = finder->pool.count;
        finder->pool.count += finder->moved.count;
    }
    for (size_t i = 0; i < finder->children.count; i++) {
        struct bundle *child = &finder->children.items[i];
        finder->child_of_group[child->group] = 0;
        child->first = next;
        next += child->count;
        child->count = 0;
    }
    for (size_t i = 0; i < finder->moved.count; i++) {
        struct bundle *child = &finder->children.items[finder->moved.items[i].child];
        finder->pool.items[child->first + child->count++] = finder->moved.items[i].cursor;
    }
    return true;
}

bool child_finder_run(struct child_finder *finder, const struct bundle *bundle, struct error *err)
{
    finder->moved.count = finder->children.count = 0;
    if (!array_reserve(&finder->moved, bundle->count))
        return error_memory(err);
    for (size_t i = bundle->first; i < bundle->first + bundle->count; i++) {
        if (finder->plan->query.inverted)
            move_inwards(finder, finder->pool.items[i]);
        else
            move_outwards(finder, finder->pool.items[i], bundle->group != NO_GROUP);
    }
    if (finder->failed || !settle(finder, bundle))
        return error_memory(err);
    return true;
}
