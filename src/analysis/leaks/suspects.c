#include "analysis/leaks/suspects.h"

#include <math.h>
#include <string.h>

#include "analysis/leaks/keepers.h"
#include "analysis/leaks/survivors.h"
#include "lang/ocaml.h"

struct ranked {
    const struct group *group;
    struct stack_set stacks;
    struct finding finding;
};

struct listing {
    const struct plan *plan;
    const struct blame_list *blame;
    struct query plain;
    struct selection unfiltered;
    ARRAY(struct ranked) ranking;
    size_t *last_counted; /* for each line: the rank, from 1, of the last suspect that had it */
};

static int worst_first(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->finding.growth != b->finding.growth)
        return a->finding.growth < b->finding.growth ? 1 : -1;
    return strcmp(a->group->key, b->group->key);
}

/* Several leaks may be put down to one line, and are then judged again as one. */
static bool rank(struct listing *listing, struct error *err)
{
    const struct blame_list *blame = listing->blame;
    for (uint32_t line = 0; line < blame->history->line_count; line++) {
        struct ranked ranked = {.group = &listing->plan->table->groups.items[line],
                                .stacks = blame_stacks(blame, line)};
        if (ranked.stacks.count == 0)
            continue;
        ranked.finding = finding_of_stacks(blame->history, ranked.stacks, &blame->whole);
        if (ranked.finding.standing == STANDING_LEAK && !array_push(&listing->ranking, ranked))
            return error_memory(err);
    }
    if (listing->ranking.count)
        qsort(listing->ranking.items, listing->ranking.count, sizeof(struct ranked), worst_first);
    return true;
}

static bool is_shown(const struct selection *selection, uint32_t node, uint32_t place)
{
    struct step_run run = selection_steps(selection, node);
    for (uint32_t i = run.first; i < run.end; i++)
        if (selection->steps[i].place == place)
            return true;
    return false;
}

static bool list_frames(const struct listing *listing, uint32_t node, struct suspect *suspect)
{
    const struct selection *all = &listing->unfiltered;
    const struct selection *own = listing->blame->history->selection;
    ARRAY(struct suspect_frame) frames = {0};
    for (; node != ROOT_NODE; node = all->nodes[node].parent) {
        struct step_run run = selection_steps(all, node);
        for (uint32_t i = run.first; i < run.end; i++) {
            struct suspect_frame frame = {
                .entry = stack_entry_of_step(listing->plan->table, all, node, all->steps[i]),
                .is_library = !is_shown(own, node, all->steps[i].place),
            };
            if (!array_push(&frames, frame)) {
                array_free(&frames);
                return false;
            }
        }
    }
    suspect->stack = frames.items;
    suspect->depth = frames.count;
    return true;
}

static bool describe(struct listing *listing, size_t index, struct suspect *suspect,
                     struct error *err)
{
    const struct history *history = listing->blame->history;
    const struct ranked *ranked = &listing->ranking.items[index];
    const struct finding *finding = &ranked->finding;
    *suspect = (struct suspect){
        .metric = history->metric,
        .group = ranked->group,
        .is_innermost = true,
        .shape = finding->shape,
        .growth_bytes = history_bytes(history, finding->growth),
        .from_time = history->clock.times[finding->start],
        .to_time = history->clock.times[finding->end],
        .spark_count = history_spark_count(history),
    };
    size_t point = history_largest(history, ranked->stacks);
    suspect->largest_time = history->clock.times[point];
    suspect->largest_tick = history->clock.ticks[point];

    /* A step of the clock can be long, as when a server waits for its first request. In a trace,
     * the first block in it tells when the growth began. */
    if (history->is_trace &&
        !survivors_first_birth(history, ranked->stacks, finding->start, &suspect->from_time, err))
        return false;
    double rate = (double)suspect->growth_bytes / (suspect->to_time - suspect->from_time);
    suspect->bytes_per_second = rate < 0x1p62 ? rate : 0;

    const struct held_stack *largest = &history->stacks[ranked->stacks.items[0]];
    for (size_t i = 0; i < ranked->stacks.count; i++) {
        const struct held_stack *stack = &history->stacks[ranked->stacks.items[i]];
        if (stack->held > largest->held)
            largest = stack;
        if (stack->held <= 0 || listing->last_counted[stack->line] == index + 1)
            continue;
        listing->last_counted[stack->line] = index + 1;
        suspect->line_count++;
        if (&listing->plan->table->groups.items[stack->line] != ranked->group)
            suspect->is_innermost = false;
    }

    suspect->spark = array_new(suspect->spark_count, sizeof *suspect->spark);
    if (!suspect->spark)
        return error_memory(err);
    history_spark(history, ranked->stacks, suspect->spark);
    if (!list_frames(listing, largest->node, suspect))
        return error_memory(err);
    suspect->is_finalised = history->realm == REALM_FINALISED;
    const char *allocator = suspect->depth > 0 ? suspect->stack[0].entry.function : NULL;
    suspect->is_bigarray =
        suspect->is_finalised && allocator && ocaml_is_bigarray_allocator(allocator);
    return keepers_find(history, ranked->stacks, suspect, err);
}

static bool fill(struct listing *listing, struct leaks *leaks, struct error *err)
{
    const struct history *history = listing->blame->history;
    if (!rank(listing, err))
        return false;
    leaks->available = listing->ranking.count;
    for (size_t i = 0; i < leaks->available; i++) {
        const struct finding *finding = &listing->ranking.items[i].finding;
        leaks->explained_bytes += history_bytes(history, finding->growth);
        if (i == 0 && 3 * finding->confirmed < 2 * finding->end &&
            finding->shape != SHAPE_RELEASED) {
            leaks->is_partly_inferred = true;
            leaks->confirmed_time = history->clock.times[finding->confirmed];
        }
        leaks->rests_on_presumption |= finding->rests_on_presumption;
    }
    if (leaks->available == 0)
        return true;

    listing->plain.by = listing->plan->query.by;
    if (!engine_select(listing->plan->engine, SIDE_MAIN, history->metric->tree, &listing->plain,
                       &listing->unfiltered, err))
        return false;
    size_t count = query_limited(&listing->plan->query, leaks->available);
    leaks->suspects = array_new(count, sizeof *leaks->suspects);
    listing->last_counted = array_new(history->line_count, sizeof *listing->last_counted);
    if (!leaks->suspects || !listing->last_counted)
        return error_memory(err);
    leaks->count = count;
    for (size_t i = 0; i < count; i++)
        if (!describe(listing, i, &leaks->suspects[i], err))
            return false;
    return true;
}

bool suspects_list(const struct plan *plan, const struct blame_list *blame, struct leaks *leaks,
                   struct error *err)
{
    struct listing listing = {.plan = plan, .blame = blame};
    bool ok = fill(&listing, leaks, err);
    selection_close(&listing.unfiltered);
    array_free(&listing.ranking);
    free(listing.last_counted);
    return ok;
}
