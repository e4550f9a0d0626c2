/* Counts over time. The length of a trace is not known until it ends, so buckets start narrow, and
 * are merged in pairs whenever there are too many. */
#include "config.h"

#include "read/mame/buckets.h"

#include <string.h>

#define MOST_TICKS 1024
/* A busy program changes thousands of stacks in every bucket. It gets fewer, down to a point. */
#define CHANGE_BUDGET (1 << 20)
#define FEW_TICKS 64

static const struct metric metrics[COUNT_KINDS] = {
    [COUNT_INSTRUCTIONS] = {.name = "instructions", .unit = "instructions"},
    [COUNT_CYCLES] = {.name = "cycles", .unit = "cycles"},
    [COUNT_CALLS] = {.role = ROLE_CALLS},
};

static bool close_bucket(struct buckets *buckets, struct error *err)
{
    uint32_t tick = (uint32_t)buckets->ticks.count;
    if (!array_push(&buckets->ticks, (double)buckets->time))
        return error_memory(err);
    for (size_t i = 0; i < buckets->touched.count; i++) {
        uint32_t node = buckets->touched.items[i];
        struct counts *counts = &buckets->open.items[node];
        for (enum count_kind kind = 0; kind < COUNT_KINDS; kind++) {
            struct change change = {tick, node, (int64_t)counts->of[kind]};
            if (change.delta && !array_push(&buckets->series[kind].changes, change))
                return error_memory(err);
        }
        *counts = (struct counts){0};
    }
    buckets->touched.count = 0;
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

static bool merge_buckets(struct buckets *buckets, struct error *err)
{
    size_t *places = array_new(buckets->open.count, sizeof *places);
    if (!places)
        return error_memory(err);
    for (enum count_kind kind = 0; kind < COUNT_KINDS; kind++)
        merge_changes(&buckets->series[kind], places);
    free(places);

    uint32_t count = (uint32_t)buckets->ticks.count;
    for (uint32_t tick = 0; tick < count; tick++)
        buckets->ticks.items[merged_tick(tick)] = buckets->ticks.items[tick];
    buckets->ticks.count = merged_tick(count - 1) + 1;
    buckets->doublings++;
    return true;
}

static bool is_crowded(const struct buckets *buckets)
{
    size_t changes = 0;
    for (enum count_kind kind = 0; kind < COUNT_KINDS; kind++)
        changes += buckets->series[kind].changes.count;
    size_t most = changes > CHANGE_BUDGET ? FEW_TICKS : MOST_TICKS;
    size_t closed = buckets->ticks.count - 1;
    return closed % 2 == 0 && closed >= most;
}

static bool make_room(struct buckets *buckets, uint32_t node)
{
    size_t extra = node + 1 - buckets->open.count;
    if (!array_reserve(&buckets->open, extra) ||
        !array_reserve(&buckets->touched, node + 1 - buckets->touched.count))
        return false;
    memset(buckets->open.items + buckets->open.count, 0, extra * sizeof *buckets->open.items);
    buckets->open.count += extra;
    return true;
}

bool mame_buckets_prepare(struct buckets *buckets, uint32_t node, struct error *err)
{
    if (node >= buckets->open.count && !make_room(buckets, node))
        return error_memory(err);
    if (buckets->time < buckets->bucket_end)
        return true;
    if (!close_bucket(buckets, err) || (is_crowded(buckets) && !merge_buckets(buckets, err)))
        return false;
    buckets->bucket_end = ((buckets->time >> buckets->doublings) + 1) << buckets->doublings;
    return true;
}

static bool hand_over(struct buckets *buckets, enum count_kind kind, const uint32_t *moved,
                      struct profile *profile, struct error *err)
{
    struct series *series = &buckets->series[kind];
    for (size_t i = 0; i < series->changes.count; i++)
        series->changes.items[i].node = moved[series->changes.items[i].node];
    struct metric metric = metrics[kind];
    metric.kind = METRIC_RUNNING_TOTAL;
    metric.series = *series;
    if (!profile_add_metric(profile, metric, err))
        return false;
    *series = (struct series){0};
    return true;
}

bool mame_buckets_finish(struct buckets *buckets, const uint32_t *moved, bool has_calls,
                         struct profile *profile, struct error *err)
{
    if (!close_bucket(buckets, err))
        return false;
    for (size_t i = 0; i < buckets->ticks.count; i++)
        if (!array_push(&profile->ticks, buckets->ticks.items[i]))
            return error_memory(err);
    profile->time_unit = metrics[buckets->clock].unit;

    if (!hand_over(buckets, COUNT_INSTRUCTIONS, moved, profile, err))
        return false;
    if (buckets->clock == COUNT_CYCLES && !hand_over(buckets, COUNT_CYCLES, moved, profile, err))
        return false;
    if (has_calls && !hand_over(buckets, COUNT_CALLS, moved, profile, err))
        return false;
    return true;
}

void mame_buckets_free(struct buckets *buckets)
{
    array_free(&buckets->open);
    array_free(&buckets->touched);
    array_free(&buckets->ticks);
    for (enum count_kind kind = 0; kind < COUNT_KINDS; kind++)
        array_free(&buckets->series[kind].changes);
}
