/* The records are gathered in two passes over the same source. The first counts each node's, and
 * the second puts them in their places. */
#include "analysis/leaks/history.h"

#include <math.h>
#include <string.h>

#define LEAST_EXACT_BYTES 1000

struct gathering {
    struct history *history;
    const struct series *series;
    size_t *next_record; /* for each node: its count, and in the second pass its next place */
};

static void take(struct gathering *gathering, uint32_t node, struct record record)
{
    size_t place = gathering->next_record[node]++;
    if (gathering->history->records)
        gathering->history->records[place] = record;
}

static void take_blocks(struct gathering *gathering)
{
    struct history *history = gathering->history;
    const struct profile *profile = history->profile;
    const struct clock *clock = &history->clock;
    int64_t first = clock->ticks[0];
    int64_t middle = clock->ticks[clock->count / 2];
    int64_t last = clock->ticks[clock->count - 1];
    history->lingering = 0;
    for (size_t i = 0; i < profile->blocks.count; i++) {
        const struct block *block = &profile->blocks.items[i];
        bool is_young = block->heap == HEAP_MINOR && block->promoted > last;
        bool lingers = is_young && block->allocated <= middle && block->collected > last;
        if ((is_young && !lingers) || block->allocated > last || block->collected <= first)
            continue;
        if (!selection_keeps(history->selection, block->node))
            continue;
        if (!block_passes(profile, block, &history->selection->query->blocks))
            continue;
        if (lingers) {
            history->lingering += (double)block->samples;
            continue;
        }
        struct record record = {
            .amount = block->samples,
            .point = clock_point_after(clock, block->allocated),
            .block = i,
            .entry = block->heap == HEAP_EXTERNAL ? NO_TICK : block_entry(block),
            .collected = block->collected,
        };
        take(gathering, block->node, record);
    }
}

static void take_changes(struct gathering *gathering)
{
    const struct history *history = gathering->history;
    const struct series *series = gathering->series;
    size_t next = 0;
    for (uint32_t point = 0; point < history->clock.count; point++) {
        size_t end = series_count_before(series, history->clock.ticks[point] + 1);
        for (; next < end; next++) {
            const struct change *change = &series->changes.items[next];
            if (selection_keeps(history->selection, change->node))
                take(gathering, change->node,
                     (struct record){.amount = change->delta, .point = point});
        }
    }
}

static void take_all(struct gathering *gathering)
{
    if (gathering->history->is_trace)
        take_blocks(gathering);
    else
        take_changes(gathering);
}

static double find_held(const struct history *history, const struct held_stack *stack)
{
    size_t shutdown = clock_shutdown(&history->clock);
    double at_end = 0;
    double before_shutdown = 0;
    for (size_t i = 0; i < stack->record_count; i++) {
        const struct record *record = &history->records[stack->first_record + i];
        if (history->is_trace) {
            if (record->collected > history->collections.before_shutdown.last_tick)
                at_end += (double)record->amount;
            continue;
        }
        at_end += (double)record->amount;
        if (record->point <= shutdown)
            before_shutdown += (double)record->amount;
    }
    return fmax(at_end, before_shutdown);
}

static bool gather(struct gathering *gathering)
{
    struct history *history = gathering->history;
    uint32_t node_count = history->selection->node_count;
    take_all(gathering);

    size_t stack_count = 0;
    for (uint32_t node = 0; node < node_count; node++)
        stack_count += gathering->next_record[node] > 0;
    history->stacks = array_new(stack_count, sizeof *history->stacks);
    if (!history->stacks)
        return false;
    size_t record_count = 0;
    for (uint32_t node = 0; node < node_count; node++) {
        size_t count = gathering->next_record[node];
        if (count == 0)
            continue;
        history->stacks[history->stack_count++] = (struct held_stack){
            .node = node,
            .line = selection_innermost_group(history->selection, node),
            .first_record = record_count,
            .record_count = count,
        };
        gathering->next_record[node] = record_count;
        record_count += count;
    }

    history->records = array_new(record_count, sizeof *history->records);
    if (!history->records)
        return false;
    take_all(gathering);
    for (size_t i = 0; i < history->stack_count; i++)
        history->stacks[i].held = find_held(history, &history->stacks[i]);
    return true;
}

bool history_make(struct history *history, const struct plan *plan, int64_t first, int64_t last,
                  struct error *err)
{
    const struct side *side = &plan->sides[SIDE_MAIN];
    *history = (struct history){
        .profile = side->profile,
        .selection = &side->selection,
        .metric = side->metric,
        .line_count = plan->table->groups.count,
        .is_trace = side->profile->traits.has_blocks,
    };
    history->least = history->is_trace ? FEW_SAMPLES : LEAST_EXACT_BYTES / side->metric->scale;
    if (!clock_make(&history->clock, history->selection, first, last, err))
        return false;
    if (history->is_trace && !collections_find(&history->collections, history->selection,
                                               history->line_count, &history->clock, err))
        return false;

    struct gathering gathering = {.history = history, .series = side->series};
    gathering.next_record = array_new(side->selection.node_count, sizeof *gathering.next_record);
    bool ok = gathering.next_record && gather(&gathering);
    free(gathering.next_record);
    if (!ok)
        return error_memory(err);
    return true;
}

void history_free(struct history *history)
{
    free(history->stacks);
    free(history->records);
}

int64_t history_bytes(const struct history *history, double amount)
{
    double bytes = amount * history->metric->scale;
    return llround(fmax(-0x1p61, fmin(bytes, 0x1p61)));
}

/* Adds a change to the first of the even times that includes it. */
static void add_at_time(const struct clock *clock, double time, int64_t amount, int64_t *spark,
                        size_t count)
{
    double length = clock->times[clock->count - 1] - clock->times[0];
    double share = length > 0 ? (time - clock->times[0]) / length : 1;
    double index = ceil(share * (double)(count - 1) - 1e-9);
    spark[(size_t)fmin(fmax(index, 0), (double)(count - 1))] += amount;
}

void history_spark(const struct history *history, struct stack_set set, int64_t *spark,
                   size_t count)
{
    const struct clock *clock = &history->clock;
    const double *times = history->profile->ticks.items;
    memset(spark, 0, count * sizeof *spark);
    for (size_t i = 0; i < set.count; i++) {
        const struct held_stack *stack = &history->stacks[set.items[i]];
        for (size_t j = 0; j < stack->record_count; j++) {
            const struct record *record = &history->records[stack->first_record + j];
            if (!history->is_trace) {
                add_at_time(clock, clock->times[record->point], record->amount, spark, count);
                continue;
            }
            const struct block *block = &history->profile->blocks.items[record->block];
            add_at_time(clock, times[block->allocated], record->amount, spark, count);
            if (block->collected <= clock->ticks[clock->count - 1])
                add_at_time(clock, times[block->collected], -record->amount, spark, count);
        }
    }
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += spark[i];
        spark[i] = metric_scale(history->metric, sum);
    }
}
