/* Each record is read in full and checked before it changes anything. So a damaged packet leaves
 * the records before the fault as they were. */
#include "read/recording/playback.h"

#include <assert.h>

#include "base/varint.h"

#define TIME_LIMIT (INT64_C(1) << 52) /* microseconds */
#define POSITION_LIMIT 256
#define KEY_LIMIT 40
#define FACT_LIMIT 100 /* and as many warnings */

struct parser {
    struct playback *playback;
    const uint8_t *at, *end;
    const char *fault; /* the first */
    struct error *err;
};

/* ---- Fields. After a fault each gives 0. ---- */

static bool fail(struct parser *parser, const char *fault)
{
    if (!parser->fault)
        parser->fault = fault;
    return false;
}

static uint64_t take_number(struct parser *parser, uint64_t most, const char *fault)
{
    if (parser->fault)
        return 0;
    uint64_t number = varint_take(&parser->at);
    if (parser->at > parser->end)
        return fail(parser, "a record runs past the end of its packet");
    if (number > most)
        return fail(parser, fault);
    return number;
}

static int64_t take_time(struct parser *parser)
{
    int64_t before = parser->playback->time;
    return before + (int64_t)take_number(parser, TIME_LIMIT - before, "a time is impossible");
}

/* Gives the number of the text among the store's names, or 0 on any failure. */
static name_id take_text(struct parser *parser)
{
    size_t size = take_number(parser, NAME_LIMIT, "a text is too long");
    if (!parser->fault && size > (size_t)(parser->end - parser->at))
        fail(parser, "a text runs past the end of its packet");
    if (parser->fault)
        return 0;
    const char *text = (const char *)parser->at;
    parser->at += size;
    return names_add(&parser->playback->store->names, text, size, parser->err);
}

static name_id take_name(struct parser *parser)
{
    const struct playback *playback = parser->playback;
    uint64_t number = take_number(parser, playback->names.count, "a name is not defined");
    return number ? playback->names.items[number - 1] : 0;
}

static int32_t take_column(struct parser *parser)
{
    return (int32_t)take_number(parser, INT32_MAX, "a column is impossible") - 1;
}

/* ---- What the recording is ---- */

static bool open_log(struct playback *playback, struct error *err)
{
    const struct read_options *options = playback->options;
    playback->writer = log_writer_open(options->destination, options->open_scratch, err);
    if (!playback->writer)
        return false;
    log_allow_native(playback->writer);
    return true;
}

static bool read_start(struct parser *parser)
{
    struct playback *playback = parser->playback;
    unsigned all_parts = RECORDS_OCAML | RECORDS_MALLOC | RECORDS_COLLECTOR | RECORDS_FROM_OUTSIDE;
    unsigned parts = take_number(parser, all_parts, "the recording has unknown parts");
    uint64_t bits = take_number(parser, UINT64_MAX, NULL);
    double rate;
    memcpy(&rate, &bits, sizeof rate);
    if (!(rate >= RECORDING_LEAST_RATE && rate <= 1))
        fail(parser, "the sample rate is impossible");
    if (parser->fault)
        return false;

    playback->has_started = true;
    playback->parts = parts;
    playback->rate = rate;
    if (!(parts & (RECORDS_OCAML | RECORDS_MALLOC)))
        return true;
    return open_log(playback, parser->err);
}

static bool is_plain_key(const char *key)
{
    size_t size = strspn(key, "abcdefghijklmnopqrstuvwxyz_");
    return size > 0 && size < KEY_LIMIT && key[size] == '\0';
}

static bool is_plain_number(const char *text)
{
    size_t size = strspn(text, "0123456789");
    return size > 0 && size < 16 && text[size] == '\0' && (size == 1 || text[0] != '0');
}

/* A later fact replaces an earlier one that has the same key. */
static bool read_fact(struct parser *parser)
{
    struct profile *store = parser->playback->store;
    const char *key = profile_name(store, take_text(parser));
    bool is_number = take_number(parser, 1, "a fact is of an unknown kind");
    const char *value = profile_name(store, take_text(parser));
    if (!key || !value)
        return false;
    if (!is_plain_key(key) || (is_number && !is_plain_number(value)))
        return fail(parser, "a fact is malformed");

    struct property fact = {key, value, is_number};
    for (size_t i = 0; i < store->properties.count; i++) {
        if (store->properties.items[i].key == key) {
            store->properties.items[i] = fact;
            return true;
        }
    }
    if (store->properties.count == FACT_LIMIT)
        return fail(parser, "the facts are past the limit of 100");
    return array_push(&store->properties, fact) || error_memory(parser->err);
}

static bool read_warning(struct parser *parser)
{
    struct profile *store = parser->playback->store;
    const char *text = profile_name(store, take_text(parser));
    if (!text)
        return false;
    if (store->warnings.count == FACT_LIMIT)
        return fail(parser, "the warnings are past the limit of 100");
    return profile_warn(store, parser->err, "%s", text);
}

/* ---- Stacks ---- */

static bool read_name(struct parser *parser)
{
    name_id name = take_text(parser);
    if (!name)
        return false;
    return array_push(&parser->playback->names, name) || error_memory(parser->err);
}

static bool read_frame(struct parser *parser)
{
    unsigned flags =
        take_number(parser, RECORDED_NATIVE | RECORDED_SYSTEM, "a frame has unknown flags");
    struct frame frame = {.caller = NO_FRAME, .flags = FRAME_RECORDED};
    if (flags & RECORDED_NATIVE)
        frame.flags |= FRAME_FOREIGN;
    if (flags & RECORDED_SYSTEM)
        frame.flags |= FRAME_SYSTEM;
    frame.symbol = take_name(parser);
    frame.name = take_name(parser);

    struct position positions[POSITION_LIMIT];
    size_t count = take_number(parser, POSITION_LIMIT, "a frame has too many positions");
    for (size_t i = 0; i < count; i++) {
        positions[i].function = take_name(parser);
        positions[i].file = take_name(parser);
        positions[i].line = (int32_t)take_number(parser, INT32_MAX, "a line is impossible");
        positions[i].first_column = take_column(parser);
        positions[i].end_column = take_column(parser);
    }
    if (parser->fault)
        return false;
    return profile_add_frame(parser->playback->store, frame, positions, count, parser->err) !=
           NO_FRAME;
}

/* A stack is given by how many were defined after it. */
static uint32_t take_stack(struct parser *parser)
{
    size_t latest = parser->playback->store->trees[MAIN_TREE].nodes.count - 1;
    return latest - take_number(parser, latest, "a stack is not defined");
}

static bool read_stacks(struct parser *parser)
{
    struct profile *store = parser->playback->store;
    uint32_t stack = take_stack(parser);
    size_t count = take_number(parser, TREE_DEPTH_LIMIT, "a stack is too deep");
    for (size_t i = 0; i < count; i++) {
        uint64_t frame = take_number(parser, UINT64_MAX, NULL);
        if (parser->fault || frame >= store->frames.count)
            return fail(parser, "a frame is not defined");
        stack = tree_append(&store->trees[MAIN_TREE], stack, frame, parser->err);
        if (stack == NO_NODE)
            return false;
    }
    return !parser->fault;
}

/* ---- Blocks ---- */

static bool read_allocation(struct parser *parser)
{
    static const enum heap heaps[] = {HEAP_MINOR, HEAP_MAJOR, HEAP_NATIVE};
    struct playback *playback = parser->playback;
    int64_t time = take_time(parser);
    struct block block = {.number = playback->block_count};
    block.heap = heaps[take_number(parser, RECORDED_MALLOC, "a block is in an unknown heap")];
    block.node = take_stack(parser);
    block.length =
        (int64_t)take_number(parser, RECORDING_AMOUNT_LIMIT, "a block is impossibly large");
    block.samples = (int64_t)take_number(parser, block.length + 1, "a block has too many samples");
    block.domain = take_number(parser, UINT16_MAX, "a domain is impossible");
    if (!(playback->parts & (block.heap == HEAP_NATIVE ? RECORDS_MALLOC : RECORDS_OCAML)))
        fail(parser, "a block is of a kind that the recording does not have");
    if (parser->fault)
        return false;

    struct live_block *live = live_add(&playback->live, playback->block_count++);
    if (!live)
        return error_memory(parser->err);
    live->block = block;
    playback->time = time;
    if (block.heap != HEAP_NATIVE)
        playback->ocaml_samples += block.samples;
    return log_write(playback->writer, live, BLOCK_ALLOCATED, time, parser->err);
}

static bool count_finalised(struct playback *playback, const struct block *block, struct error *err)
{
    while (playback->finalised.count <= block->node)
        if (!array_push(&playback->finalised, 0))
            return error_memory(err);
    int64_t *sum = &playback->finalised.items[block->node];
    if (*sum < SUM_LIMIT) /* past that, the profile is refused when it is finished */
        *sum += block->samples;
    return true;
}

/* A block is given by how many were allocated after it. */
static bool read_fate(struct parser *parser, enum record_kind kind)
{
    struct playback *playback = parser->playback;
    int64_t time = take_time(parser);
    uint64_t later = take_number(parser, UINT64_MAX, NULL);
    uint64_t number = playback->block_count - 1 - later;
    struct live_block *live =
        later < playback->block_count ? live_find(&playback->live, number) : NULL;
    if (parser->fault || !live)
        return fail(parser, "an event is of a block that is not live");
    bool is_young = live->block.heap == HEAP_MINOR && live->block.promoted == NO_TICK;
    if (kind == RECORD_PROMOTION && !is_young)
        return fail(parser, "a block that is not young is promoted");
    if (kind == RECORD_FINALISATION && live->block.heap != HEAP_NATIVE)
        return fail(parser, "a block that is not native is finalised");

    playback->time = time;
    if (kind == RECORD_PROMOTION)
        return log_write(playback->writer, live, BLOCK_PROMOTED, time, parser->err);
    if (kind == RECORD_FINALISATION && !count_finalised(playback, &live->block, parser->err))
        return false;
    if (!log_write(playback->writer, live, BLOCK_COLLECTED, time, parser->err))
        return false;
    live_remove(&playback->live, number);
    return true;
}

/* ---- The process ---- */

static bool read_reading(struct parser *parser)
{
    struct playback *playback = parser->playback;
    struct reading reading = {.time = take_time(parser)};
    for (size_t i = 0; i < READING_VALUES; i++) {
        uint64_t step = unzigzag(take_number(parser, UINT64_MAX, NULL));
        uint64_t value = (uint64_t)playback->readings.latest.values[i] + step;
        if (value > RECORDING_AMOUNT_LIMIT)
            return fail(parser, "a reading is impossible");
        reading.values[i] = (int64_t)value;
    }
    if (parser->fault)
        return false;
    playback->time = reading.time;
    return readings_add(&playback->readings, reading, playback->writer, parser->err);
}

static bool read_moment(struct parser *parser, enum record_kind kind)
{
    struct playback *playback = parser->playback;
    int64_t time = take_time(parser);
    if (parser->fault)
        return false;
    playback->time = time;
    if (kind == RECORD_END) {
        playback->has_ended = true;
        return true;
    }
    playback->is_handed_over = true;
    playback->handover_time = time;
    return true;
}

/* ---- Heap snapshots ---- */

static int64_t take_amount(struct parser *parser)
{
    return (int64_t)take_number(parser, RECORDING_AMOUNT_LIMIT, "an amount is impossible");
}

static uint32_t take_holder(struct parser *parser)
{
    return take_number(parser, parser->playback->held.holders.count, "a holder is not defined");
}

static bool read_holder(struct parser *parser)
{
    struct playback *playback = parser->playback;
    uint32_t parent = take_holder(parser);
    name_id name = take_text(parser);
    name_id file = take_text(parser);
    int32_t line = (int32_t)take_number(parser, INT32_MAX, "a line is impossible");
    if (parser->fault || !name || !file)
        return false;
    if (!profile_name(playback->store, file)[0])
        file = 0;
    return held_add_holder(&playback->held, parent, name, file, line, parser->err);
}

static bool read_holding(struct parser *parser)
{
    uint32_t holder = take_holder(parser);
    struct held_amounts amounts;
    amounts.bytes = take_amount(parser);
    amounts.blocks = take_amount(parser);
    amounts.elements = take_amount(parser);
    if (parser->fault || holder == 0)
        return fail(parser, "a holder is not defined");
    return held_set_amounts(&parser->playback->held, holder, amounts, parser->err);
}

static bool read_held_samples(struct parser *parser)
{
    uint32_t holder = take_holder(parser);
    uint32_t stack = take_stack(parser);
    int64_t samples = take_amount(parser);
    if (parser->fault)
        return false;
    return held_set_samples(&parser->playback->held, holder, stack, samples, parser->err);
}

static bool read_heap_snapshot(struct parser *parser)
{
    struct playback *playback = parser->playback;
    int64_t time = take_time(parser);
    struct held_totals totals;
    totals.is_at_exit = take_number(parser, 1, "a heap snapshot is of an unknown kind");
    totals.reachable_bytes = take_amount(parser);
    totals.unreachable_bytes = take_amount(parser);
    totals.cpu_time = take_amount(parser);
    totals.pause = take_amount(parser);
    if (parser->fault)
        return false;
    playback->time = time;
    if (!readings_mark(&playback->readings, time, playback->writer, parser->err))
        return false;
    return held_end_snapshot(&playback->held, playback->readings.latest.tick, totals, parser->err);
}

static bool read_record(struct parser *parser)
{
    enum record_kind kind =
        take_number(parser, RECORD_HEAP_SNAPSHOT, "a record is of an unknown kind");
    if (parser->fault)
        return false;
    if (parser->playback->has_ended)
        return fail(parser, "a record follows the end of the recording");
    if (parser->playback->has_started == (kind == RECORD_START))
        return fail(parser, "the record of the start is missing or out of place");

    switch (kind) {
    case RECORD_START:
        return read_start(parser);
    case RECORD_FACT:
        return read_fact(parser);
    case RECORD_WARNING:
        return read_warning(parser);
    case RECORD_NAME:
        return read_name(parser);
    case RECORD_FRAME:
        return read_frame(parser);
    case RECORD_STACKS:
        return read_stacks(parser);
    case RECORD_ALLOCATION:
        return read_allocation(parser);
    case RECORD_PROMOTION:
    case RECORD_RELEASE:
    case RECORD_FINALISATION:
        return read_fate(parser, kind);
    case RECORD_READING:
        return read_reading(parser);
    case RECORD_HANDOVER:
    case RECORD_END:
        return read_moment(parser, kind);
    case RECORD_HOLDER:
        return read_holder(parser);
    case RECORD_HOLDING:
        return read_holding(parser);
    case RECORD_HELD_SAMPLES:
        return read_held_samples(parser);
    case RECORD_HEAP_SNAPSHOT:
        return read_heap_snapshot(parser);
    }
    return fail(parser, "a record is of an unknown kind");
}

enum playback_result playback_read(struct playback *playback, const uint8_t *bytes, size_t size,
                                   struct error *err)
{
    struct parser parser = {playback, bytes, bytes + size, .err = err};
    while (parser.at < parser.end) {
        if (read_record(&parser))
            continue;
        if (!parser.fault)
            return PLAYBACK_FAILED;
        (void)error_set(err, "%s", parser.fault);
        return PLAYBACK_DAMAGED;
    }
    assert(parser.at == parser.end);
    return PLAYBACK_READ;
}

void playback_free(struct playback *playback)
{
    profile_free(playback->store);
    array_free(&playback->names);
    array_free(&playback->finalised);
    log_writer_free(playback->writer);
    live_free(&playback->live);
    array_free(&playback->readings.kept);
    held_free(&playback->held);
}
