/* Counts over time. The length of a trace is not known until it ends, so buckets start narrow, and
 * are merged in pairs whenever there are too many. */
#include "config.h"

#include "read/mame/tally.h"

#include <string.h>

#define MOST_TICKS 1024
/* A busy program changes thousands of stacks in every bucket. It gets fewer, down to a point. */
#define CHANGE_BUDGET (1 << 20)
#define FEW_TICKS 64

static const char *const names[TALLY_KINDS] = {"instructions", "cycles", "calls"};

static bool close_bucket(struct tally *tally, struct error *err)
{
    uint32_t tick = (uint32_t)tally->ticks.count;
    if (!array_push(&tally->ticks, (double)tally->time))
        return error_memory(err);
    for (size_t i = 0; i < tally->touched.count; i++) {
        uint32_t node = tally->touched.items[i];
        struct counts *counts = &tally->open.items[node];
        for (enum tallied kind = 0; kind < TALLY_KINDS; kind++) {
            struct change change = {tick, node, (int64_t)counts->of[kind]};
            if (change.delta && !array_push(&tally->series[kind].changes, change))
                return error_memory(err);
        }
        *counts = (struct counts){0};
    }
    tally->touched.count = 0;
    return true;
}

/* Tick 0 is the start, and stays alone. */
static uint32_t merged_tick(uint32_t tick)
{
    return (tick + 1) / 2;
}

/* `places` is scratch, with an item for each node: where its newest change went. */
static void merge_changes(struct series *series, size_t *places)
{
    struct change *changes = series->changes.items;
    size_t kept = 0;
    for (size_t i = 0; i < series->changes.count; i++) {
        struct change change = changes[i];
        change.tick = merged_tick(change.tick);
        size_t place = places[change.node];
        if (place < kept && changes[place].node == change.node &&
            changes[place].tick == change.tick) {
            changes[place].delta += change.delta;
        } else {
            places[change.node] = kept;
            changes[kept++] = change;
        }
    }
    series->changes.count = kept;
}

static bool merge_buckets(struct tally *tally, struct error *err)
{
    size_t *places = array_new(tally->open.count, sizeof *places);
    if (!places)
        return error_memory(err);
    for (enum tallied kind = 0; kind < TALLY_KINDS; kind++)
        merge_changes(&tally->series[kind], places);
    free(places);

    uint32_t count = (uint32_t)tally->ticks.count;
    for (uint32_t tick = 0; tick < count; tick++)
        tally->ticks.items[merged_tick(tick)] = tally->ticks.items[tick];
    tally->ticks.count = merged_tick(count - 1) + 1;
    tally->doublings++;
    return true;
}

static bool is_crowded(const struct tally *tally)
{
    size_t buckets = tally->ticks.count - 1, changes = 0;
    for (enum tallied kind = 0; kind < TALLY_KINDS; kind++)
        changes += tally->series[kind].changes.count;
    return buckets % 2 == 0 && buckets >= (changes > CHANGE_BUDGET ? FEW_TICKS : MOST_TICKS);
}

static bool make_room(struct tally *tally, uint32_t node)
{
    size_t extra = node + 1 - tally->open.count;
    if (!array_reserve(&tally->open, extra) ||
        !array_reserve(&tally->touched, node + 1 - tally->touched.count))
        return false;
    memset(tally->open.items + tally->open.count, 0, extra * sizeof *tally->open.items);
    tally->open.count += extra;
    return true;
}

bool mame_tally_prepare(struct tally *tally, uint32_t node, struct error *err)
{
    if (node >= tally->open.count && !make_room(tally, node))
        return error_memory(err);
    if (tally->time < tally->bucket_end)
        return true;
    if (!close_bucket(tally, err) || (is_crowded(tally) && !merge_buckets(tally, err)))
        return false;
    tally->bucket_end = ((tally->time >> tally->doublings) + 1) << tally->doublings;
    return true;
}

static void hand_over(struct tally *tally, enum tallied kind, const uint32_t *moved,
                      struct profile *profile)
{
    struct series *series = &tally->series[kind];
    for (size_t i = 0; i < series->changes.count; i++)
        series->changes.items[i].node = moved[series->changes.items[i].node];
    profile_add_metric(profile, names[kind], names[kind], METRIC_RUNNING_TOTAL)->series = *series;
    *series = (struct series){0};
}

bool mame_tally_finish(struct tally *tally, const uint32_t *moved, bool has_calls,
                       struct profile *profile, struct error *err)
{
    if (!close_bucket(tally, err))
        return false;
    for (size_t i = 0; i < tally->ticks.count; i++)
        if (!array_push(&profile->ticks, tally->ticks.items[i]))
            return error_memory(err);
    profile->time_unit = names[tally->clock];

    hand_over(tally, TALLY_INSTRUCTIONS, moved, profile);
    if (tally->clock == TALLY_CYCLES)
        hand_over(tally, TALLY_CYCLES, moved, profile);
    if (has_calls)
        hand_over(tally, TALLY_CALLS, moved, profile);
    return true;
}

void mame_tally_free(struct tally *tally)
{
    array_free(&tally->open);
    array_free(&tally->touched);
    array_free(&tally->ticks);
    for (enum tallied kind = 0; kind < TALLY_KINDS; kind++)
        array_free(&tally->series[kind].changes);
}
