#include "analysis/leaks/keepers.h"

#include <assert.h>

#include "answer/heap_snapshots.h"
#include "answer/holder_origins.h"

/* A line is acquitted if at most one part in so many of what it has can be reached. */
#define REACHABLE_PART 50

/* The metric whose stacks say who holds a history's blocks. For holders, that is their own. */
struct witness {
    const struct history *history;
    const struct series *series;
    heap_snapshot_list snapshots; /* in the judged stretch */
    uint32_t *stack_of_change;    /* an index into the history's stacks, or NO_NODE */
    bool *is_unreachable;         /* for each change */
    bool *is_in_set;              /* for each of those stacks */
};

static int by_node(const void *key, const void *item)
{
    uint32_t node = *(const uint32_t *)key;
    uint32_t other = ((const struct held_stack *)item)->node;
    return (node > other) - (node < other);
}

static void close_witness(struct witness *witness)
{
    array_free(&witness->snapshots);
    free(witness->stack_of_change);
    free(witness->is_unreachable);
    free(witness->is_in_set);
}

/* It has no snapshots if there is nothing to go by. Close it even if this fails. */
static bool open_witness(struct witness *witness, const struct history *history, struct error *err)
{
    *witness = (struct witness){.history = history};
    struct profile *profile = history->selection->profile;
    const struct metric *metric = history->metric;
    if (history->realm != REALM_HELD)
        metric = profile_metric_in_role(profile, ROLE_HELD_SAMPLES);
    if (!metric || metric->tree != history->metric->tree || metric->source != SOURCE_SERIES)
        return true;
    if (!profile_need(profile, PART_SERIES, metric - profile->metrics, err))
        return false;

    witness->series = &metric->series;
    size_t count = metric->series.changes.count;
    witness->stack_of_change = array_new(count, sizeof *witness->stack_of_change);
    witness->is_unreachable = array_new(count, sizeof *witness->is_unreachable);
    witness->is_in_set = array_new(history->stack_count, sizeof *witness->is_in_set);
    if (!witness->stack_of_change || !witness->is_unreachable || !witness->is_in_set)
        return error_memory(err);
    for (size_t i = 0; i < count; i++) {
        uint32_t node = metric->series.changes.items[i].node;
        struct joined_stack joined;
        joined_stack_split(profile, history->selection->nodes, node, &joined);
        if (history->realm != REALM_HELD)
            node = joined.allocation;
        const struct held_stack *stack =
            bsearch(&node, history->stacks, history->stack_count, sizeof *stack, by_node);
        witness->stack_of_change[i] = stack && joined.depth ? stack - history->stacks : NO_NODE;
        witness->is_unreachable[i] =
            joined.depth && (profile->frames.items[joined.steps[0]].flags & FRAME_UNREACHABLE);
    }
    const struct clock *clock = &history->clock;
    return heap_snapshots_list(profile, clock->ticks[0], clock->ticks[clock->count - 1],
                               &witness->snapshots, err);
}

static void mark_set(struct witness *witness, struct stack_set set, bool is_in)
{
    for (size_t i = 0; i < set.count; i++)
        witness->is_in_set[set.items[i]] = is_in;
}

static bool concerns_set(const struct witness *witness, size_t change)
{
    uint32_t stack = witness->stack_of_change[change];
    return stack != NO_NODE && witness->is_in_set[stack];
}

/* What the snapshots saw of the marked set. */
struct testimony {
    int64_t most_reachable;
    int64_t fullest_tick; /* of the last snapshot that has that much */
    /* The most in any but the one at the exit. A local variable's data is unreachable by then,
     * although it may have leaked for all of the run. */
    int64_t most_unreachable;
};

static struct testimony hear_witness(const struct witness *witness)
{
    struct testimony testimony = {0};
    int64_t reachable = 0;
    int64_t unreachable = 0;
    size_t next = 0;
    for (size_t i = 0; i < witness->snapshots.count; i++) {
        const struct heap_snapshot *snapshot = &witness->snapshots.items[i];
        for (size_t end = series_count_before(witness->series, snapshot->tick + 1); next < end;
             next++) {
            int64_t delta =
                concerns_set(witness, next) ? witness->series->changes.items[next].delta : 0;
            *(witness->is_unreachable[next] ? &unreachable : &reachable) += delta;
        }
        if (reachable >= testimony.most_reachable) {
            testimony.most_reachable = reachable;
            testimony.fullest_tick = snapshot->tick;
        }
        if (!snapshot->is_at_exit && unreachable > testimony.most_unreachable)
            testimony.most_unreachable = unreachable;
    }
    return testimony;
}

/* ---- Garbage ---- */

static bool is_accused(const struct share *share)
{
    return share->standing == STANDING_LEAK || share->standing == STANDING_DOUBTFUL;
}

/* The snapshots must have seen at least half of the growth, and next to none of it reachable. */
static bool is_garbage(struct witness *witness, struct stack_set set, double growth)
{
    mark_set(witness, set, true);
    struct testimony testimony = hear_witness(witness);
    mark_set(witness, set, false);
    if (2 * (double)testimony.most_unreachable < growth)
        return false;
    if ((double)testimony.most_unreachable < witness->history->least)
        return false;
    return testimony.most_reachable <= testimony.most_unreachable / REACHABLE_PART;
}

static void acquit(struct blame_list *blame, struct stack_set set)
{
    struct curve curve;
    curve_make(&curve, blame->history, set, &blame->history->collections.all);
    for (size_t i = 0; i < curve.count; i++)
        blame->whole.levels[i] -= curve.levels[i];
    for (size_t i = 0; i < set.count; i++) {
        struct share *share = &blame->shares[set.items[i]];
        *share = (struct share){.standing = STANDING_SETTLED, .blamed = share->blamed};
    }
}

static void acquit_lines(struct witness *witness, struct blame_list *blame, struct stack_set set,
                         const struct plan *plan, struct leaks *leaks)
{
    const struct history *history = blame->history;
    int64_t most = 0;
    for (size_t first = 0; first < history->stack_count; first++) {
        uint32_t line = blame->shares[first].blamed;
        if (!is_accused(&blame->shares[first]) || blame->shares[first].is_heard)
            continue;
        double growth = 0;
        set.count = 0;
        for (size_t i = first; i < history->stack_count; i++) {
            struct share *share = &blame->shares[i];
            if (!is_accused(share) || share->blamed != line)
                continue;
            share->is_heard = true;
            growth += share->growth;
            set.items[set.count++] = i;
        }
        if (!is_garbage(witness, set, growth))
            continue;
        acquit(blame, set);
        int64_t bytes = history_bytes(history, growth);
        leaks->garbage_bytes += bytes;
        if (bytes > most) {
            most = bytes;
            leaks->garbage_line = &plan->table->groups.items[line];
        }
    }
}

bool keepers_acquit_garbage(struct blame_list *blame, const struct plan *plan, struct leaks *leaks,
                            struct error *err)
{
    const struct history *history = blame->history;
    if (history->realm == REALM_HELD)
        return true;
    struct witness witness;
    struct stack_set room = {array_new(history->stack_count, sizeof *room.items), 0};
    bool ok = open_witness(&witness, history, err) && (room.items || error_memory(err));
    if (ok && witness.snapshots.count > 0) {
        acquit_lines(&witness, blame, room, plan, leaks);
        blame_sort_leaks(blame);
    }
    close_witness(&witness);
    free(room.items);
    return ok;
}

/* ---- Holders ---- */

struct tally {
    uint32_t node; /* a path that leads from the root */
    uint32_t root; /* its frame */
    int64_t amount;
};

typedef ARRAY(struct tally) tally_list;

/* Adds to the item that has the key, or to a new one. */
static bool add_to(tally_list *list, struct map *places, uint64_t key, struct tally tally)
{
    uint32_t place = map_get(places, key);
    if (place != MAP_NONE) {
        assert(list->items);
        list->items[place].amount += tally.amount;
        return true;
    }
    return map_put(places, key, list->count) && array_push(list, tally);
}

static int largest_first(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    if (a->amount != b->amount)
        return a->amount < b->amount ? 1 : -1;
    return a->node < b->node ? -1 : 1;
}

/* Many stacks may lead to one path. Each root then keeps the node of its largest path. */
static bool tally_roots(const struct witness *witness, int64_t tick, tally_list *roots)
{
    const struct selection *selection = witness->history->selection;
    tally_list paths = {0};
    struct map places = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < series_count_before(witness->series, tick + 1); i++) {
        if (!concerns_set(witness, i) || witness->is_unreachable[i])
            continue;
        struct change change = witness->series->changes.items[i];
        struct joined_stack joined;
        joined_stack_split(selection->profile, selection->nodes, change.node, &joined);
        struct tally tally = {change.node, joined.steps[joined.depth - 1], change.delta};
        ok = add_to(&paths, &places, hash_bytes(joined.steps, joined.depth * sizeof(uint32_t)),
                    tally);
    }
    if (ok && paths.count > 0)
        qsort(paths.items, paths.count, sizeof *paths.items, largest_first);
    map_free(&places);
    for (size_t i = 0; ok && i < paths.count && paths.items[i].amount > 0; i++)
        ok = add_to(roots, &places, paths.items[i].root, paths.items[i]);
    if (ok && roots->count > 0)
        qsort(roots->items, roots->count, sizeof *roots->items, largest_first);
    map_free(&places);
    array_free(&paths);
    return ok;
}

static struct keeper make_keeper(const struct history *history, struct tally tally)
{
    const struct profile *profile = history->profile;
    const struct frame *root = &profile->frames.items[tally.root];
    const struct position *position = frame_position(profile, root, 0);
    struct keeper keeper = {
        .name = profile_name(profile, root->name),
        .file = position ? profile_name(profile, position->file) : NULL,
        .line = position ? position->line : 0,
        .bytes = history_bytes(history, (double)tally.amount),
    };
    struct joined_stack joined;
    joined_stack_split(profile, history->selection->nodes, tally.node, &joined);
    for (size_t i = joined.depth - 1; i-- > 0;)
        keeper.steps[keeper.step_count++] =
            profile_name(profile, profile->frames.items[joined.steps[i]].name);
    return keeper;
}

bool keepers_find(const struct history *history, struct stack_set set, struct suspect *suspect,
                  struct error *err)
{
    struct witness witness;
    tally_list roots = {0};
    bool ok = open_witness(&witness, history, err);
    suspect->knows_keepers = history->profile->traits.has_holders;
    if (ok && witness.snapshots.count > 0) {
        mark_set(&witness, set, true);
        ok =
            tally_roots(&witness, hear_witness(&witness).fullest_tick, &roots) || error_memory(err);
    }
    suspect->keepers = ok ? array_new(roots.count, sizeof *suspect->keepers) : NULL;
    ok = ok && (suspect->keepers || error_memory(err));
    for (size_t i = 0; ok && i < roots.count; i++)
        suspect->keepers[suspect->keeper_count++] = make_keeper(history, roots.items[i]);
    close_witness(&witness);
    array_free(&roots);
    return ok;
}
