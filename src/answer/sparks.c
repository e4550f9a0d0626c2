#include "answer/sparks.h"

#include <assert.h>

#include "answer/over_time.h"
#include "base/cancel.h"

/* So many ticks at even steps of time, or all if there are no more. */
static bool choose_spark_ticks(const struct profile *profile, size_t wanted, instant_list *axis,
                               struct error *err)
{
    size_t tick_count = profile_tick_count(profile);
    size_t count = wanted < tick_count ? wanted : tick_count;
    if (!array_reserve(axis, count))
        return error_memory(err);
    if (count == tick_count) {
        for (size_t i = 0; i < count; i++)
            axis->items[axis->count++] = (struct instant){.tick = (int64_t)i};
        return true;
    }

    struct instant ends[] = {{.tick = 0}, {.tick = (int64_t)tick_count - 1}};
    if (!instants_find_times(profile, ends, COUNT_OF(ends), err))
        return false;
    for (size_t i = 0; i + 1 < count; i++) {
        double time =
            ends[0].time + (ends[1].time - ends[0].time) * (double)i / (double)(count - 1);
        axis->items[axis->count++] = (struct instant){.time = time};
    }
    if (!instants_find_ticks(profile, axis->items, axis->count, err))
        return false;
    axis->items[axis->count++] = ends[1];
    return true;
}

static bool follow_values(const struct plan *plan, const instant_list *axis,
                          const uint32_t *row_of_group, struct top *top, struct error *err)
{
    gain_list gains = {0};
    bool ok = over_time_gains(plan, SIDE_MAIN, axis, &gains, err);
    if (ok)
        over_time_fill(&gains, axis->count, row_of_group, top->count, top->sparks);
    array_free(&gains);
    return ok;
}

/* ---- Totals ----
 *
 * A change counts once for each row that its stack has. So the tree is first reduced to its
 * entries: the steps at which a stack has a row for the first time. With the rows f and g:
 *
 *     tree      main - f - h - f - g
 *     entries          f --------- g
 *
 * A change goes to the innermost entry of its stack. At each point of the axis, every entry then
 * hands what it has gathered to its row, and on to the entry outside it. */

enum {
    NO_ENTRY,    /* of a stack that has none of the rows */
    EMPTY_ENTRY, /* of a stack that has no steps at all */
};

struct entry {
    uint32_t outer, row;
    int64_t gathered;
};

struct totalling {
    const struct selection *selection;
    const instant_list *axis;
    struct top *top;
    ARRAY(struct entry) entries; /* each after its outer one */
    uint32_t *entry_of_node;
    uint32_t *counted_until; /* for each row: the end of the subtree of its latest entry */
    size_t point;            /* that the changes have reached */
    bool has_gathered;
};

/* False when memory runs out. */
static bool find_entries(struct totalling *work, const uint32_t *row_of_group)
{
    const struct selection *selection = work->selection;
    const struct entry fixed[] = {
        [NO_ENTRY] = {.outer = NO_ENTRY, .row = NO_LAYER},
        [EMPTY_ENTRY] = {.outer = NO_ENTRY, .row = row_of_group[GROUP_END]},
    };
    work->entry_of_node = array_new(selection->node_count, sizeof *work->entry_of_node);
    work->counted_until = array_new(work->top->count, sizeof *work->counted_until);
    if (!work->entry_of_node || !work->counted_until)
        return false;
    if (!array_append(&work->entries, fixed, COUNT_OF(fixed)))
        return false;

    work->entry_of_node[ROOT_NODE] = EMPTY_ENTRY;
    for (uint32_t node = ROOT_NODE + 1; node < selection->node_count; node++) {
        uint32_t entry = work->entry_of_node[selection->nodes[node].parent];
        struct step_run run = selection_steps(selection, node);
        if (entry == EMPTY_ENTRY && run.first < run.end)
            entry = NO_ENTRY;
        for (uint32_t step = run.first; step < run.end; step++) {
            uint32_t row = row_of_group[selection->steps[step].group];
            if (row == NO_LAYER || node < work->counted_until[row])
                continue;
            work->counted_until[row] = selection->ends[node];
            if (!array_push(&work->entries, (struct entry){.outer = entry, .row = row}))
                return false;
            entry = work->entries.count - 1;
        }
        work->entry_of_node[node] = entry;
    }
    return true;
}

/* Gives the rows what they have gained at the present point. */
static void hand_on(struct totalling *work)
{
    if (!work->has_gathered)
        return;
    struct entry *entries = work->entries.items;
    int64_t *gains = work->top->sparks + work->point;
    for (size_t i = work->entries.count - 1; i > NO_ENTRY; i--) {
        struct entry *entry = &entries[i];
        if (entry->gathered == 0)
            continue;
        if (entry->row != NO_LAYER)
            gains[entry->row * work->axis->count] += entry->gathered;
        entries[entry->outer].gathered += entry->gathered;
        entry->gathered = 0;
    }
    work->has_gathered = false;
}

static bool gather(void *context, const struct change *changes, size_t count, struct error *err)
{
    struct totalling *work = context;
    for (size_t i = 0; i < count; i++) {
        while (changes[i].tick > work->axis->items[work->point].tick) {
            if (!cancel_check(err))
                return false;
            hand_on(work);
            work->point++;
            assert(work->point < work->axis->count);
        }
        work->entries.items[work->entry_of_node[changes[i].node]].gathered += changes[i].delta;
        work->has_gathered = true;
    }
    return true;
}

static bool add_up_totals(struct totalling *work, const struct side *side, struct error *err)
{
    size_t points = work->axis->count;
    struct pass pass = plan_side_pass(side);
    pass.last = work->axis->items[points - 1].tick;
    pass.borders = work->axis;
    pass.sift = selection_sift;
    pass.sift_context = &side->selection;
    if (!pass_run(&pass, gather, work, err))
        return false;
    hand_on(work);

    for (size_t row = 0; row < work->top->count; row++) {
        int64_t *spark = work->top->sparks + row * points;
        for (size_t point = 1; point < points; point++)
            spark[point] += spark[point - 1];
    }
    return true;
}

static bool follow_totals(const struct plan *plan, const instant_list *axis,
                          const uint32_t *row_of_group, struct top *top, struct error *err)
{
    const struct side *side = &plan->sides[SIDE_MAIN];
    struct totalling work = {.selection = &side->selection, .axis = axis, .top = top};
    bool ok = find_entries(&work, row_of_group) || error_memory(err);
    if (ok)
        ok = add_up_totals(&work, side, err);
    array_free(&work.entries);
    free(work.entry_of_node);
    free(work.counted_until);
    return ok;
}

/* ---- Either ---- */

static bool fill_sparks(const struct plan *plan, bool follows_total, const instant_list *axis,
                        struct top *top, struct error *err)
{
    size_t points = axis->count;
    top->spark_count = points;
    top->sparks = array_new(top->count * points, sizeof *top->sparks);
    if (!top->sparks)
        return error_memory(err);
    uint32_t *row_of_group = over_time_no_layers(plan->table);
    if (!row_of_group)
        return error_memory(err);
    for (size_t i = 0; i < top->count; i++) {
        row_of_group[top->rows[i].group - plan->table->groups.items] = i;
        top->rows[i].spark = top->sparks + i * points;
    }

    bool ok = follows_total ? follow_totals(plan, axis, row_of_group, top, err)
                            : follow_values(plan, axis, row_of_group, top, err);
    free(row_of_group);
    for (size_t i = 0; ok && i < top->count * points; i++)
        top->sparks[i] = metric_scale(plan->sides[SIDE_MAIN].metric, top->sparks[i]);
    return ok;
}

bool sparks_add(const struct plan *plan, bool follows_total, struct top *top, struct error *err)
{
    const struct side *side = &plan->sides[SIDE_MAIN];
    if (!plan->query.spark || side->metric->kind == METRIC_WHOLE_RUN)
        return true;
    if (profile_tick_count(side->profile) == 0)
        return true;
    instant_list axis = {0};
    bool ok = choose_spark_ticks(side->profile, plan->query.spark, &axis, err);
    if (ok)
        ok = fill_sparks(plan, follows_total, &axis, top, err);
    array_free(&axis);
    return ok;
}
