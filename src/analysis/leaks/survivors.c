/* A long trace has too many survivors to keep a record of each. But a block's ticks are only ever
 * compared with a few hundred others: the points of the clock, and the starts and ends of the
 * readings. Blocks of one stack that fall between the same ones cannot be told apart, and share a
 * record. So there are about as many records for ten hours as for one. */
#include "analysis/leaks/survivors.h"

#include <assert.h>
#include <math.h>

#include "analysis/leaks/doubling.h"
#include "model/log/scan.h"

/* The widths of the parts of a record's key, beside the 32 bits of its node. */
#define CLASS_BITS 10
#define SPARK_BITS 6
#define BORDER_LIMIT ((1 << CLASS_BITS) - 1) /* the last class is that of no tick at all */
static_assert(NO_SPARK < 1 << SPARK_BITS, "a spark must fit in a key");

/* Rising ticks. The class of a tick is how many of them lie before it. */
struct borders {
    int64_t ticks[BORDER_LIMIT - 1];
    size_t count;
};

struct gathering {
    struct history *history;
    record_list *records;
    struct borders of_entries, of_deaths, of_external_deaths;
    uint32_t point;      /* that the births have reached */
    struct map by_key;   /* its records */
    size_t merged_count; /* of the history's lengths, when they were last merged */
    bool is_out_of_memory;
};

/* ---- Borders ---- */

static void add_border(struct borders *borders, int64_t tick)
{
    size_t place = ticks_before(borders->ticks, borders->count, tick);
    if (place < borders->count && borders->ticks[place] == tick)
        return;
    assert(borders->count < COUNT_OF(borders->ticks));
    size_t later = borders->count++ - place;
    memmove(&borders->ticks[place + 1], &borders->ticks[place], later * sizeof tick);
    borders->ticks[place] = tick;
}

static void add_readings(struct gathering *gathering, const struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++) {
        add_border(&gathering->of_entries, readings->items[i].horizon);
        add_border(&gathering->of_entries, readings->items[i].end);
        add_border(&gathering->of_deaths, readings->items[i].end);
    }
    add_border(&gathering->of_deaths, readings->last_tick);
}

static void list_borders(struct gathering *gathering)
{
    const struct history *history = gathering->history;
    add_readings(gathering, &history->collections.all);
    add_readings(gathering, &history->collections.before_shutdown);
    gathering->of_external_deaths = gathering->of_deaths;
    for (size_t point = 0; point < history->clock.count; point++)
        add_border(&gathering->of_external_deaths, history->clock.ticks[point]);
}

static uint64_t class_of(const struct borders *borders, uint32_t tick)
{
    return tick == NO_TICK ? BORDER_LIMIT : ticks_before(borders->ticks, borders->count, tick);
}

/* ---- Which blocks count ---- */

static int64_t last_tick_of(const struct history *history)
{
    return history->clock.ticks[history->clock.count - 1];
}

/* Memory that the program frees has no garbage. But a block that comes and goes between two points
 * plays no more part than one that dies in the minor heap. */
static bool is_young(const struct history *history, const struct block *block)
{
    if (history->realm == REALM_MALLOC) {
        size_t point = clock_point_after(&history->clock, block->allocated);
        return block->collected <= history->clock.ticks[point];
    }
    /* With no minor collection at all, the young blocks are all the growth that there is. */
    if (!history->collections.has_minor)
        return false;
    return block->heap == HEAP_MINOR && block->promoted > last_tick_of(history);
}

static bool is_selected(const struct history *history, const struct block *block)
{
    if (!block_belongs_to(block, history->metric->source))
        return false;
    if (history->is_finalised &&
        history->is_finalised[block->node] != (history->realm == REALM_FINALISED))
        return false;
    const struct selection *selection = history->selection;
    return selection_keeps(selection, block->node) &&
           block_passes(block, &selection->query->blocks, history->profile->word_bytes);
}

/* ---- The lengths of large blocks ---- */

static int by_node_and_length(const void *left, const void *right)
{
    const struct block_length *a = left;
    const struct block_length *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return (a->length > b->length) - (a->length < b->length);
}

static void merge_lengths(struct gathering *gathering)
{
    struct block_length *lengths = gathering->history->lengths.items;
    size_t count = gathering->history->lengths.count;
    if (count == 0)
        return;
    qsort(lengths, count, sizeof *lengths, by_node_and_length);
    struct block_length *kept = lengths;
    for (const struct block_length *next = lengths + 1; next < lengths + count; next++) {
        if (by_node_and_length(kept, next) != 0) {
            *++kept = *next;
            continue;
        }
        kept->samples += next->samples;
        if (next->first_birth < kept->first_birth)
            kept->first_birth = next->first_birth;
        if (next->last_birth > kept->last_birth)
            kept->last_birth = next->last_birth;
        if (next->first_death < kept->first_death)
            kept->first_death = next->first_death;
    }
    gathering->merged_count = kept + 1 - lengths;
    gathering->history->lengths.count = gathering->merged_count;
}

/* False when memory runs out. */
static bool add_length(struct gathering *gathering, const struct block *block)
{
    struct history *history = gathering->history;
    int word_bytes = history->profile->word_bytes;
    int64_t words = block->heap == HEAP_NATIVE ? block->length / word_bytes : block->length;
    if (!doubling_needs_length(history->profile, words))
        return true;
    struct block_length length = {
        .length = words,
        .samples = block->samples,
        .node = block->node,
        .first_birth = block->allocated,
        .last_birth = block->allocated,
        .first_death = block->collected,
    };
    if (!array_push(&history->lengths, length))
        return false;
    if (history->lengths.count > 2 * gathering->merged_count)
        merge_lengths(gathering);
    return true;
}

/* ---- Records ---- */

/* False when memory runs out. */
static bool add_record(struct gathering *gathering, const struct block *block)
{
    const struct history *history = gathering->history;
    while (block->allocated > history->clock.ticks[gathering->point]) {
        gathering->point++;
        map_free(&gathering->by_key);
    }
    bool is_external = block->heap == HEAP_EXTERNAL;
    struct record record = {
        .point = gathering->point,
        .spark_in = history_spark_at(history, seconds_of(block->allocated_at)),
        .spark_out = NO_SPARK,
        .entry = is_external ? NO_TICK : block_entry(block),
        .collected = block->collected,
    };
    bool awaits_collection = block->heap == HEAP_MINOR && !history->collections.has_minor;
    if (block->heap == HEAP_NATIVE || awaits_collection)
        record.entry = block->allocated;
    if (block->collected <= last_tick_of(history))
        record.spark_out = history_spark_at(history, seconds_of(block->collected_at));

    const struct borders *of_deaths =
        is_external ? &gathering->of_external_deaths : &gathering->of_deaths;
    uint64_t key = block->node;
    key = key << CLASS_BITS | class_of(&gathering->of_entries, record.entry);
    key = key << CLASS_BITS | class_of(of_deaths, record.collected);
    key = key << SPARK_BITS | record.spark_in;
    key = key << SPARK_BITS | record.spark_out;

    record_list *records = gathering->records;
    uint32_t index = map_get(&gathering->by_key, key);
    if (index == MAP_NONE) {
        index = records->count;
        if (!array_push(records, (struct placed_record){record, block->node}))
            return false;
        if (!map_put(&gathering->by_key, key, index))
            return false;
    }
    records->items[index].record.amount += block->samples;
    records->items[index].record.blocks++;
    return true;
}

static void follow_raw_level(struct history *history, const struct block *block)
{
    double samples = (double)block->samples;
    history->raw_changes[clock_point_after(&history->clock, block->allocated)] += samples;
    if (block->collected > last_tick_of(history))
        return;
    history->raw_changes[clock_point_after(&history->clock, block->collected)] -= samples;
    if (history->realm != REALM_FINALISED)
        return;
    uint32_t line = selection_innermost_group(history->selection, block->node);
    history->waits_by_line[line] += samples * (double)block_lifetime(block);
}

static bool take_block(void *context, const struct block *block)
{
    struct gathering *gathering = context;
    struct history *history = gathering->history;
    if (history->profile->traits.watches_process && is_selected(history, block))
        follow_raw_level(history, block);
    if (is_young(history, block)) {
        bool lingers = block->collected > last_tick_of(history) &&
                       block->allocated <= history->clock.ticks[history->clock.count / 2];
        if (lingers && is_selected(history, block))
            history->lingering += (double)block->samples;
        return true;
    }
    if (!is_selected(history, block))
        return true;
    gathering->is_out_of_memory = !add_record(gathering, block) || !add_length(gathering, block);
    return !gathering->is_out_of_memory;
}

/* realloc is the end of one block and, at the next tick, the start of another. No point may see the
 * gap between them, so each native block is taken to last a tick longer. */
static bool take_native_block(void *context, const struct block *block)
{
    const struct gathering *gathering = context;
    struct block longer = *block;
    if (longer.collected < last_tick_of(gathering->history))
        longer.collected++;
    return take_block(context, &longer);
}

bool survivors_gather(struct history *history, record_list *records, struct error *err)
{
    struct gathering gathering = {.history = history, .records = records};
    list_borders(&gathering);
    struct block_range range = {-1, last_tick_of(history), history->clock.ticks[0]};
    block_visitor *take = history->realm == REALM_MALLOC ? take_native_block : take_block;
    bool ok = scan_blocks(history->selection->profile, range, take, &gathering, err);
    map_free(&gathering.by_key);
    if (gathering.is_out_of_memory)
        return error_memory(err);
    merge_lengths(&gathering);
    return ok;
}

/* ---- The first birth ---- */

struct birth_search {
    const struct history *history;
    struct map nodes; /* of the stacks */
    double time;
};

static bool look_at_birth(void *context, const struct block *block)
{
    struct birth_search *search = context;
    if (is_young(search->history, block) || map_get(&search->nodes, block->node) == MAP_NONE)
        return true;
    if (!is_selected(search->history, block))
        return true;
    search->time = seconds_of(block->allocated_at);
    return false;
}

bool survivors_first_birth(const struct history *history, struct stack_set set, size_t point,
                           double *time, struct error *err)
{
    const struct clock *clock = &history->clock;
    struct birth_search search = {.history = history, .time = clock->times[point + 1]};
    bool ok = true;
    for (size_t i = 0; ok && i < set.count; i++)
        ok = map_put(&search.nodes, history->stacks[set.items[i]].node, 0) || error_memory(err);
    struct block_range step = {clock->ticks[point], clock->ticks[point + 1], -1};
    if (ok)
        ok = scan_blocks(history->selection->profile, step, look_at_birth, &search, err);
    map_free(&search.nodes);
    *time = search.time;
    return ok;
}
