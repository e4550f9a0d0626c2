#include "query/splitter.h"

static bool add_start(struct splitter *splitter, size_t index, struct bundle *all,
                      struct error *err)
{
    const struct term *term = &splitter->plan->terms[index];
    uint32_t node_count = term->selection->node_count;
    const struct sums *sums = splitter->sums[index] = sums_acquire(term, err);
    if (!sums)
        return false;
    all->sums[index] = sums_subtree(sums, term->selection, ROOT_NODE);
    if (splitter->plan->query.inverted)
        return array_push(&splitter->pool,
                          (struct cursor){ROOT_NODE, 0, index, all->sums[index]}) ||
               error_memory(err);
    if (!array_reserve(&splitter->pool, term->count < node_count ? term->count : node_count))
        return error_memory(err);
    for (uint32_t node = 0; node < node_count; node++)
        if (sums_own(sums, node))
            splitter->pool.items[splitter->pool.count++] =
                (struct cursor){node, 0, index, sums_own(sums, node)};
    return true;
}

bool splitter_open(struct splitter *splitter, const struct plan *plan, struct bundle *all,
                   struct error *err)
{
    *splitter = (struct splitter){.plan = plan};
    *all = (struct bundle){.group = NO_GROUP};
    splitter->part_of_group = array_new(plan->table->groups.count, sizeof *splitter->part_of_group);
    splitter->folded = array_new(plan->table->groups.count, 1);
    if (!splitter->part_of_group || !splitter->folded ||
        !array_reserve(&splitter->parts, plan->table->groups.count))
        return error_memory(err);
    for (size_t i = 0; i < plan->term_count; i++)
        if (!add_start(splitter, i, all, err))
            return false;
    all->count = splitter->pool.count;
    return true;
}

void splitter_close(struct splitter *splitter)
{
    for (size_t i = 0; i < TERM_LIMIT; i++)
        sums_release(splitter->sums[i]);
    array_free(&splitter->pool);
    array_free(&splitter->moved);
    array_free(&splitter->parts);
    free(splitter->part_of_group);
    free(splitter->folded);
}

static inline void deliver(struct splitter *splitter, struct cursor cursor, uint32_t group)
{
    if (!splitter->part_of_group[group]) {
        splitter->parts.items[splitter->parts.count++] = (struct bundle){.group = group};
        splitter->part_of_group[group] = splitter->parts.count;
    }
    uint32_t part = splitter->part_of_group[group] - 1;
    splitter->parts.items[part].sums[cursor.term] += cursor.value;
    /* Stacks that have met go on as one. */
    struct cursor *last =
        splitter->moved.count ? &splitter->moved.items[splitter->moved.count - 1].cursor : NULL;
    if (last && last->node == cursor.node && last->step == cursor.step && last->term == cursor.term)
        last->value += cursor.value;
    else if (array_push(&splitter->moved, (struct moved_cursor){cursor, part}))
        splitter->parts.items[part].count++;
    else
        splitter->failed = true;
}

static void move_outwards(struct splitter *splitter, struct cursor cursor, bool started)
{
    const struct selection *selection = splitter->plan->terms[cursor.term].selection;
    uint32_t node = started ? cursor.node : selection_visible(selection, cursor.node);
    struct step_run run = selection_steps(selection, node);
    if (started)
        run.first = cursor.step + 1;
    while (node != ROOT_NODE) {
        for (; run.first < run.end; run.first++) {
            uint32_t group = selection->steps[run.first].group;
            if (!splitter->folded[group]) {
                deliver(splitter, (struct cursor){node, run.first, cursor.term, cursor.value},
                        group);
                return;
            }
        }
        node = selection_visible(selection, selection->nodes[node].parent);
        run = selection_steps(selection, node);
    }
}

/* Delivers a subtree at the outermost of these steps that is not folded, if there is one. */
static bool enter(struct splitter *splitter, const struct selection *selection,
                  struct cursor cursor, struct step_run run)
{
    while (run.first < run.end) {
        uint32_t group = selection->steps[--run.end].group;
        if (!splitter->folded[group]) {
            cursor.step = run.end;
            deliver(splitter, cursor, group);
            return true;
        }
    }
    return false;
}

static void move_inwards(struct splitter *splitter, struct cursor cursor)
{
    const struct term *term = &splitter->plan->terms[cursor.term];
    const struct selection *selection = term->selection;
    if (enter(splitter, selection, cursor,
              (struct step_run){selection_steps(selection, cursor.node).first, cursor.step}))
        return;
    for (uint32_t node = cursor.node + 1, end = selection->ends[cursor.node]; node < end;) {
        int64_t value = sums_subtree(splitter->sums[cursor.term], selection, node);
        bool done = (!value && !term->is_signed) ||
                    enter(splitter, selection, (struct cursor){node, 0, cursor.term, value},
                          selection_steps(selection, node));
        node = done ? selection->ends[node] : node + 1;
    }
}

/* Sorts the moved cursors by part, back into the bundle's own room if they fit. */
static bool settle(struct splitter *splitter, const struct bundle *bundle)
{
    size_t next = bundle->first;
    if (splitter->moved.count > bundle->count) {
        if (!array_reserve(&splitter->pool, splitter->moved.count))
            return false;
        next = splitter->pool.count;
        splitter->pool.count += splitter->moved.count;
    }
    for (size_t i = 0; i < splitter->parts.count; i++) {
        struct bundle *part = &splitter->parts.items[i];
        splitter->part_of_group[part->group] = 0;
        part->first = next;
        next += part->count;
        part->count = 0;
    }
    for (size_t i = 0; i < splitter->moved.count; i++) {
        struct bundle *part = &splitter->parts.items[splitter->moved.items[i].part];
        splitter->pool.items[part->first + part->count++] = splitter->moved.items[i].cursor;
    }
    return true;
}

bool splitter_split(struct splitter *splitter, const struct bundle *bundle, struct error *err)
{
    splitter->moved.count = splitter->parts.count = 0;
    if (!array_reserve(&splitter->moved, bundle->count))
        return error_memory(err);
    for (size_t i = bundle->first; i < bundle->first + bundle->count; i++) {
        if (splitter->plan->query.inverted)
            move_inwards(splitter, splitter->pool.items[i]);
        else
            move_outwards(splitter, splitter->pool.items[i], bundle->group != NO_GROUP);
    }
    return (!splitter->failed && settle(splitter, bundle)) || error_memory(err);
}
