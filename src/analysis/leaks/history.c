/* The records are placed by two passes over the same source. The first counts each node's, and the
 * second puts them in their places. */
#include "analysis/leaks/history.h"

#include <math.h>
#include <string.h>

#include "analysis/leaks/cycles.h"
#include "analysis/leaks/survivors.h"
#include "lang/ocaml.h"
#include "read/held.h"

#define LEAST_EXACT_BYTES 1000
#define LEAST_HELD_BYTES 20000 /* the requests that are under way come and go */

struct gathering {
    struct history *history;
    record_list survivors; /* of a trace */
    size_t *next_record;   /* for each node: its count, and in the second pass its next place */
};

static void take(struct gathering *gathering, uint32_t node, struct record record)
{
    size_t place = gathering->next_record[node]++;
    if (gathering->history->records)
        gathering->history->records[place] = record;
}

/* The data of Bigarrays is among the held bytes, and also among the sampled native ones. */
static bool is_judged_elsewhere(const struct history *history, uint32_t node)
{
    const struct profile *profile = history->profile;
    if (history->realm != REALM_HELD || node == ROOT_NODE || !profile->traits.has_blocks)
        return false;
    const char *name =
        profile_name(profile, profile->frames.items[history->selection->nodes[node].frame].name);
    return name && strcmp(name, OUTSIDE_DATA_NAME) == 0 &&
           profile_metric_in_role(profile, ROLE_NATIVE_BYTES);
}

static void take_changes(struct gathering *gathering)
{
    const struct history *history = gathering->history;
    const struct series *series = &history->metric->series;
    size_t next = 0;
    for (uint32_t point = 0; point < history->clock.count; point++) {
        struct record record = {
            .point = point,
            .spark_in = history_spark_at(history, history->clock.times[point]),
            .spark_out = NO_SPARK,
        };
        size_t end = series_count_before(series, history->clock.ticks[point] + 1);
        for (; next < end; next++) {
            const struct change *change = &series->changes.items[next];
            record.amount = change->delta;
            if (selection_keeps(history->selection, change->node) &&
                !is_judged_elsewhere(history, change->node))
                take(gathering, change->node, record);
        }
    }
}

static void take_all(struct gathering *gathering)
{
    if (!gathering->history->is_trace)
        take_changes(gathering);
    for (size_t i = 0; i < gathering->survivors.count; i++)
        take(gathering, gathering->survivors.items[i].node, gathering->survivors.items[i].record);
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
    size_t length_count = 0;
    for (uint32_t node = 0; node < node_count; node++) {
        size_t count = gathering->next_record[node];
        if (count == 0)
            continue;
        size_t first_length = length_count;
        while (length_count < history->lengths.count &&
               history->lengths.items[length_count].node == node)
            length_count++;
        history->stacks[history->stack_count++] = (struct held_stack){
            .node = node,
            .line = selection_innermost_group(history->selection, node),
            .first_record = record_count,
            .record_count = count,
            .first_length = first_length,
            .length_count = length_count - first_length,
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

/* A stack counts as finalised if the collector ever freed one of its blocks, or if it makes
 * Bigarrays. */
static bool mark_finalised(struct history *history, struct error *err)
{
    struct profile *profile = history->selection->profile;
    uint32_t node_count = history->selection->node_count;
    history->is_finalised = array_new(node_count, sizeof *history->is_finalised);
    history->waits_by_line = array_new(history->line_count, sizeof *history->waits_by_line);
    if (!history->is_finalised || !history->waits_by_line)
        return error_memory(err);
    const struct metric *finalised = profile_metric_in_role(profile, ROLE_NATIVE_FINALISED_BYTES);
    if (!finalised || finalised->tree != history->metric->tree)
        return true;

    if (!profile_need(profile, PART_SERIES, finalised - profile->metrics, err))
        return false;
    for (size_t i = 0; i < finalised->series.changes.count; i++)
        history->is_finalised[finalised->series.changes.items[i].node] = true;
    for (uint32_t node = ROOT_NODE + 1; node < node_count; node++) {
        const struct frame *frame = &profile->frames.items[history->selection->nodes[node].frame];
        const char *symbol =
            frame->flags & FRAME_FOREIGN ? profile_name(profile, frame->symbol) : NULL;
        if (symbol && ocaml_is_bigarray_allocator(symbol))
            history->is_finalised[node] = true;
    }
    return true;
}

static bool find_readings(struct history *history, struct error *err)
{
    if (history->realm == REALM_HEAP)
        return collections_find(&history->collections, history->selection, history->line_count,
                                &history->clock, err);
    if (history->realm == REALM_FINALISED)
        cycles_read_finalisers(&history->collections, history->profile, &history->clock);
    else
        cycles_read_every_point(&history->collections, &history->clock);
    return mark_finalised(history, err);
}

bool history_make(struct history *history, const struct plan *plan, enum realm realm, int64_t first,
                  int64_t last, struct error *err)
{
    const struct side *side = &plan->sides[SIDE_MAIN];
    *history = (struct history){
        .profile = side->profile,
        .selection = &side->selection,
        .metric = side->metric,
        .realm = realm,
        .line_count = plan->table->groups.count,
        .is_trace = side->profile->traits.has_blocks && realm != REALM_HELD,
    };
    history->least = history->is_trace ? FEW_SAMPLES : LEAST_EXACT_BYTES / side->metric->scale;
    if (realm == REALM_HELD)
        history->least = LEAST_HELD_BYTES;
    bool has_clock = realm == REALM_HELD
                         ? clock_of_heap_snapshots(&history->clock, side->profile, first, last, err)
                         : clock_make(&history->clock, history->selection, first, last, err);
    if (!has_clock)
        return false;
    if (history->is_trace && !find_readings(history, err))
        return false;

    struct gathering gathering = {.history = history};
    bool ok = !history->is_trace || survivors_gather(history, &gathering.survivors, err);
    if (ok) {
        gathering.next_record =
            array_new(side->selection.node_count, sizeof *gathering.next_record);
        ok = (gathering.next_record && gather(&gathering)) || error_memory(err);
    }
    free(gathering.next_record);
    array_free(&gathering.survivors);
    return ok;
}

void history_free(struct history *history)
{
    free(history->is_finalised);
    free(history->waits_by_line);
    free(history->stacks);
    free(history->records);
    array_free(&history->lengths);
}

int64_t history_bytes(const struct history *history, double amount)
{
    double bytes = amount * history->metric->scale;
    return llround(fmax(-0x1p61, fmin(bytes, 0x1p61)));
}

size_t history_largest(const struct history *history, struct stack_set set)
{
    int64_t changes[MOST_POINTS + 1] = {0};
    for (size_t i = 0; i < set.count; i++) {
        const struct held_stack *stack = &history->stacks[set.items[i]];
        for (size_t j = 0; j < stack->record_count; j++) {
            const struct record *record = &history->records[stack->first_record + j];
            changes[record->point] += record->amount;
            if (history->is_trace)
                changes[clock_point_after(&history->clock, record->collected)] -= record->amount;
        }
    }

    size_t largest = 0;
    int64_t most = INT64_MIN;
    int64_t sum = 0;
    for (size_t point = 0; point < history->clock.count; point++) {
        sum += changes[point];
        if (sum > most) {
            most = sum;
            largest = point;
        }
    }
    return largest;
}

size_t history_spark_count(const struct history *history)
{
    return history->clock.count < SPARK_LIMIT ? history->clock.count : SPARK_LIMIT;
}

uint8_t history_spark_at(const struct history *history, double time)
{
    const struct clock *clock = &history->clock;
    double last = (double)(history_spark_count(history) - 1);
    double length = clock->times[clock->count - 1] - clock->times[0];
    double share = length > 0 ? (time - clock->times[0]) / length : 1;
    return (uint8_t)fmin(fmax(ceil(share * last - 1e-9), 0), last);
}

void history_spark(const struct history *history, struct stack_set set, int64_t *spark)
{
    size_t count = history_spark_count(history);
    memset(spark, 0, count * sizeof *spark);
    for (size_t i = 0; i < set.count; i++) {
        const struct held_stack *stack = &history->stacks[set.items[i]];
        for (size_t j = 0; j < stack->record_count; j++) {
            const struct record *record = &history->records[stack->first_record + j];
            spark[record->spark_in] += record->amount;
            if (record->spark_out != NO_SPARK)
                spark[record->spark_out] -= record->amount;
        }
    }
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += spark[i];
        spark[i] = metric_scale(history->metric, sum);
    }
}
