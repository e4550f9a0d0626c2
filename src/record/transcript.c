#include "record/transcript.h"

#include <assert.h>
#include <stdio.h>

#include "record/joining.h"
#include "record/statements.h"

#define BEQUEST_LIFE (UINT64_C(30) * 1000000000) /* after that, its fork must have failed */
#define WARNING_LIMIT 50

/* In microseconds. Time 0 is kept for the blocks that a forked child inherits. */
static int64_t time_of(const struct transcript *transcript, uint64_t nanoseconds)
{
    if (nanoseconds < transcript->start_time)
        return 1;
    return (int64_t)((nanoseconds - transcript->start_time) / 1000 + 1);
}

static bool warn(struct transcript *transcript, const char *text, struct error *err)
{
    if (!text || names_find(&transcript->warnings, text))
        return true;
    if (transcript->warnings.texts.count == WARNING_LIMIT)
        text = "there are further warnings";
    if (transcript->warnings.texts.count > WARNING_LIMIT)
        return true;
    encoder_warning(&transcript->encoder, text);
    return names_add_text(&transcript->warnings, text, err) != 0;
}

static void write_reading(struct transcript *transcript, uint64_t time,
                          struct process_status status, const uint64_t *gauges)
{
    int64_t values[READING_VALUES];
    values[READING_RESIDENT_BYTES] = status.resident;
    values[READING_PEAK_BYTES] = status.peak;
    values[READING_FILE_BYTES] = status.files;
    values[READING_HEAP_BYTES] = (int64_t)gauges[GAUGE_HEAP_BYTES];
    values[READING_RESERVE_BYTES] = (int64_t)gauges[GAUGE_RESERVE_BYTES];
    values[READING_MAJOR_COLLECTIONS] = (int64_t)gauges[GAUGE_MAJOR_COLLECTIONS];
    values[READING_MINOR_COLLECTIONS] = (int64_t)gauges[GAUGE_MINOR_COLLECTIONS];
    values[READING_GC_MICROSECONDS] = (int64_t)(gauges[GAUGE_GC_NANOSECONDS] / 1000);
    values[READING_COMPACTIONS] = (int64_t)gauges[GAUGE_COMPACTIONS];
    values[READING_SPACE_OVERHEAD] = (int64_t)gauges[GAUGE_SPACE_OVERHEAD];
    values[READING_MAX_OVERHEAD] = (int64_t)gauges[GAUGE_MAX_OVERHEAD];
    for (size_t i = 0; i < READING_VALUES; i++)
        if ((uint64_t)values[i] > RECORDING_AMOUNT_LIMIT)
            values[i] = RECORDING_AMOUNT_LIMIT;
    encoder_reading(&transcript->encoder, time_of(transcript, time), values);
    if (status.peak > transcript->peak_bytes)
        transcript->peak_bytes = status.peak;
}

/* ---- Live blocks ---- */

static bool add_block(struct transcript *transcript, int64_t time, struct sampled_block block,
                      struct error *err)
{
    encoder_allocation(&transcript->encoder, time, transcript->catalog, &block);
    if (!map_put(&transcript->place_of_id, block.id, transcript->blocks.count))
        return error_memory(err);
    return array_push(&transcript->blocks, block) || error_memory(err);
}

static bool remove_block(struct transcript *transcript, uint32_t place, struct error *err)
{
    block_list *blocks = &transcript->blocks;
    map_remove(&transcript->place_of_id, blocks->items[place].id);
    blocks->items[place] = blocks->items[--blocks->count];
    if (place < blocks->count && !map_put(&transcript->place_of_id, blocks->items[place].id, place))
        return error_memory(err);
    return true;
}

/* ---- Forks ---- */

static void drop_bequest(struct office *office, size_t index)
{
    struct bequest *bequests = office->bequests.items;
    catalog_release(bequests[index].catalog);
    array_free(&bequests[index].blocks);
    size_t later_count = --office->bequests.count - index;
    memmove(&bequests[index], &bequests[index + 1], later_count * sizeof *bequests);
}

static bool take_fork(struct transcript *transcript, struct message *message, uint64_t now,
                      struct error *err)
{
    struct office *office = transcript->office;
    for (size_t i = office->bequests.count; i-- > 0;)
        if (office->bequests.items[i].time + BEQUEST_LIFE < now)
            drop_bequest(office, i);

    transcript->child_count++;
    if (!array_reserve(&office->bequests, 1))
        return error_memory(err);
    struct bequest *bequest = &office->bequests.items[office->bequests.count++];
    *bequest = (struct bequest){
        .parent = transcript->serial,
        .fork = message_take(message),
        .time = now,
        .catalog = catalog_hold(transcript->catalog),
        .is_handed_over = transcript->is_handed_over,
    };
    if (!array_append(&bequest->blocks, transcript->blocks.items, transcript->blocks.count))
        return error_memory(err);
    return true;
}

static bool inherit_blocks(struct transcript *transcript, const struct bequest *bequest,
                           struct error *err)
{
    transcript->catalog = catalog_hold(bequest->catalog);
    for (size_t i = 0; i < bequest->blocks.count; i++) {
        if (!add_block(transcript, 0, bequest->blocks.items[i], err))
            return false;
        const struct sampled_block *block = &transcript->blocks.items[i];
        if (block->is_promoted)
            encoder_fate(&transcript->encoder, 0, RECORD_PROMOTION, block);
    }
    transcript->is_handed_over = bequest->is_handed_over;
    if (transcript->is_handed_over)
        encoder_moment(&transcript->encoder, 0, RECORD_HANDOVER);
    return true;
}

/* A forked child gets its parent's catalog and blocks, and any other subject a new catalog. */
static bool find_catalog(struct transcript *transcript, struct error *err)
{
    struct office *office = transcript->office;
    const struct opening *opening = &transcript->opening;
    for (size_t i = 0; i < office->bequests.count; i++) {
        const struct bequest *bequest = &office->bequests.items[i];
        if (bequest->parent != opening->forked_from || bequest->fork != opening->fork)
            continue;
        bool ok = inherit_blocks(transcript, bequest, err);
        drop_bequest(office, i);
        return ok;
    }

    transcript->catalog = catalog_new(&office->files, opening->executable, office->directory, err);
    if (!transcript->catalog)
        return false;
    transcript->catalog->runs_ocaml = transcript->abilities & RUNS_OCAML;
    if (opening->forked_from)
        return warn(transcript, "what the process inherited from its parent is not known", err);
    return true;
}

/* ---- Messages ---- */

static bool start(struct transcript *transcript, unsigned abilities, const char *version,
                  struct error *err)
{
    unsigned parts = 0;
    if (abilities & SAMPLES_OCAML)
        parts |= RECORDS_OCAML;
    if (abilities & SAMPLES_MALLOC)
        parts |= RECORDS_MALLOC;
    if (abilities & READS_COLLECTOR)
        parts |= RECORDS_COLLECTOR;
    if (transcript->opening.has_heap_size)
        parts |= RECORDS_FROM_OUTSIDE;
    transcript->has_started = true;
    transcript->abilities = abilities;
    encoder_start(&transcript->encoder, parts, transcript->office->rate);
    statements_write_facts(&transcript->encoder, &transcript->opening, transcript->start_time,
                           abilities, version);
    /* A new program's collector has done nothing yet. That is not so of a forked child's. */
    const struct opening *opening = &transcript->opening;
    if (opening->status.has_size && !opening->forked_from && !opening->has_heap_size)
        write_reading(transcript, transcript->start_time, opening->status,
                      (uint64_t[GAUGE_COUNT]){0});
    return warn(transcript, statements_find_lack(&transcript->opening, abilities), err);
}

static bool take_start(struct transcript *transcript, struct message *message, struct error *err)
{
    unsigned abilities = message_take(message);
    struct message_text text = message_take_text(message);
    char version[64];
    snprintf(version, sizeof version, "%.*s", (int)text.size, text.bytes);
    return start(transcript, abilities, version, err) && find_catalog(transcript, err);
}

static bool take_frame(struct transcript *transcript, struct message *message, struct error *err)
{
    struct catalog *catalog = transcript->catalog;
    uint64_t key = message_take(message);
    size_t warning_count = catalog->store->warnings.count;
    uint32_t frame = catalog_add_frame(catalog, transcript->opening.pid, message, err);
    if (frame == NO_FRAME)
        return false;
    if (!map_put(&transcript->frame_of_key, key, frame))
        return error_memory(err);

    if (catalog->store->warnings.count > warning_count &&
        !warn(transcript, catalog->store->warnings.items[warning_count], err))
        return false;
    if (!catalog->has_hidden_runtime)
        return true;
    return warn(transcript,
                "the program has OCaml's runtime, but does not export it or loads it later, so "
                "its heap is counted as malloc: link it with -Wl,-E",
                err);
}

static uint32_t frame_of(struct transcript *transcript, uint64_t key)
{
    if (key == KEY_CUT && !transcript->has_cut_stacks) {
        transcript->has_cut_stacks = true;
        encoder_fact(&transcript->encoder, "deep_stacks", "are cut, and end in (further callers)");
    }
    if (key == KEY_CUT)
        return FRAME_OF_CUT;
    uint32_t frame = map_get(&transcript->frame_of_key, key);
    return frame == MAP_NONE ? FRAME_OF_UNKNOWN_CODE : frame;
}

/* NO_NODE on failure. */
static uint32_t take_stack(struct transcript *transcript, struct message *message,
                           struct error *err)
{
    uint64_t shared = message_take(message);
    if (shared > transcript->stack.count ||
        shared + message_words_left(message) > STACK_DEPTH_LIMIT + 1) {
        message->is_unsound = true;
        return ROOT_NODE;
    }
    struct tree *tree = &transcript->catalog->store->trees[MAIN_TREE];
    transcript->stack.count = shared;
    uint32_t node = shared ? transcript->stack.items[shared - 1] : ROOT_NODE;
    while (message_words_left(message) > 0) {
        node = tree_child(tree, node, frame_of(transcript, message_take(message)), err);
        if (node == NO_NODE)
            return NO_NODE;
        if (!array_push(&transcript->stack, node)) {
            (void)error_memory(err);
            return NO_NODE;
        }
    }
    return node;
}

static bool take_allocation(struct transcript *transcript, struct message *message,
                            struct error *err)
{
    static const enum recorded_heap heaps[] = {[ORIGIN_MINOR] = RECORDED_MINOR,
                                               [ORIGIN_MAJOR] = RECORDED_MAJOR,
                                               [ORIGIN_MALLOC] = RECORDED_MALLOC};
    int64_t time = time_of(transcript, message_take(message));
    struct sampled_block block = {.id = message_take(message)};
    uint64_t origin = message_take(message);
    block.size = message_take(message);
    block.samples = message_take(message);
    uint64_t domain = message_take(message);
    block.address = message_take(message);
    block.domain = domain < UINT16_MAX ? domain : UINT16_MAX;
    block.node = take_stack(transcript, message, err);
    if (block.node == NO_NODE)
        return false;
    if (origin >= COUNT_OF(heaps) || block.size > RECORDING_AMOUNT_LIMIT ||
        block.samples > block.size + 1)
        message->is_unsound = true;
    if (message->is_unsound)
        return true;

    /* An executable's own allocator may still leave some of the rarer functions to the agent. */
    if (origin == ORIGIN_MALLOC && !(transcript->abilities & SAMPLES_MALLOC))
        return true;
    block.heap = heaps[origin];
    return add_block(transcript, time, block, err);
}

static bool take_fate(struct transcript *transcript, enum record_kind kind, struct message *message,
                      struct error *err)
{
    int64_t time = time_of(transcript, message_take(message));
    uint32_t place = map_get(&transcript->place_of_id, message_take(message));
    if (place == MAP_NONE)
        return true;
    struct sampled_block *block = &transcript->blocks.items[place];
    encoder_fate(&transcript->encoder, time, kind, block);
    if (kind != RECORD_PROMOTION)
        return remove_block(transcript, place, err);
    block->is_promoted = true;
    return true;
}

static void take_exit(struct transcript *transcript, struct message *message)
{
    uint64_t time = message_take(message);
    struct message_text text = message_take_text(message);
    uint64_t gauges[GAUGE_COUNT];
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        gauges[i] = message_take(message);
    struct process_status status = status_parse(text.bytes, text.size);
    if (status.has_size)
        write_reading(transcript, time, status, gauges);
    transcript->has_exited = true;
}

static bool take_message(struct transcript *transcript, uint64_t kind, struct message *message,
                         uint64_t now, struct error *err)
{
    if (transcript->has_started == (kind == MESSAGE_START))
        kind = MESSAGE_KIND_LIMIT;
    switch (kind) {
    case MESSAGE_START:
        return take_start(transcript, message, err);
    case MESSAGE_FRAME:
        return take_frame(transcript, message, err);
    case MESSAGE_ALLOCATION:
        return take_allocation(transcript, message, err);
    case MESSAGE_PROMOTION:
        return take_fate(transcript, RECORD_PROMOTION, message, err);
    case MESSAGE_RELEASE:
        return take_fate(transcript, RECORD_RELEASE, message, err);
    case MESSAGE_FINALISATION:
        return take_fate(transcript, RECORD_FINALISATION, message, err);
    case MESSAGE_FORK:
        return take_fork(transcript, message, now, err);
    case MESSAGE_HANDOVER:
        transcript->is_handed_over = true;
        encoder_moment(&transcript->encoder, time_of(transcript, message_take(message)),
                       RECORD_HANDOVER);
        return true;
    case MESSAGE_EXIT:
        take_exit(transcript, message);
        return true;
    default:
        message->is_unsound = true;
        return true;
    }
}

static bool take_messages(struct transcript *transcript, const struct letter *letter,
                          struct error *err)
{
    const uint64_t *at = letter->content;
    const uint64_t *end = at + letter->size / sizeof *at;
    while (at < end && !transcript->is_unsound) {
        uint64_t head = *at++;
        uint64_t words = head >> MESSAGE_KIND_BITS;
        transcript->is_unsound = words > (uint64_t)(end - at);
        if (transcript->is_unsound)
            break;
        struct message message = {at, at + words, false};
        if (!take_message(transcript, head % (1 << MESSAGE_KIND_BITS), &message, letter->time, err))
            return false;
        transcript->is_unsound = message.is_unsound;
        at += words;
    }
    if (!transcript->is_unsound || !transcript->has_started)
        return true;
    return warn(transcript,
                "the program overwrote the recorder's memory, so the recording ends early", err);
}

/* ---- Heap snapshots ---- */

/* A program whose heap can never be read is no cause for a warning at every command. */
static bool tell_of_failure(struct transcript *transcript, const struct heap_copy *copy,
                            struct error *err)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  copy->is_unsupported ? "not taken, since %s" : "a heap snapshot failed: %s",
                  copy->failure.message);
    bool ok = true;
    if (!copy->is_unsupported)
        ok = warn(transcript, buffer_text(&text), err);
    else if (transcript->abilities & RUNS_OCAML)
        encoder_fact(&transcript->encoder, PROPERTY_NO_SNAPSHOTS, buffer_text(&text));
    buffer_free(&text);
    return ok;
}

static bool take_heap(struct transcript *transcript, struct letter *letter, struct error *err)
{
    struct heap_copy *copy = (struct heap_copy *)letter->content;
    struct holdings holdings = {0};
    if (!copy->shared || !joining_begin_snapshot(transcript, copy, &holdings, &copy->failure)) {
        holdings_free(&holdings);
        return tell_of_failure(transcript, copy, err);
    }

    struct observation *seen = &transcript->latest;
    if (!(transcript->abilities & RUNS_OCAML)) {
        encoder_fact(&transcript->encoder, "ocaml", copy->shared->inspector.program.version->name);
        seen->gauges[GAUGE_HEAP_BYTES] = holdings.heap_bytes;
    }
    write_reading(transcript, letter->time, copy->status, seen->gauges);
    heap_records_end(&transcript->heap_records, &transcript->encoder,
                     time_of(transcript, letter->time), &holdings.totals);
    bool ok = true;
    for (size_t i = 0; ok && i < holdings.warnings.count; i++)
        ok = warn(transcript, names_text(&holdings.names, holdings.warnings.items[i]), err);
    holdings_free(&holdings);
    return ok;
}

/* ---- Letters ---- */

static bool take_closing(struct transcript *transcript, const struct letter *letter,
                         struct error *err)
{
    struct closing closing = letter_closing(letter);
    if (transcript->child_count > 0)
        encoder_number_fact(&transcript->encoder, "children", transcript->child_count);
    /* An exec is a warning only to the file's reader. The recorder's list of files tells of it. */
    const char *warning = statements_warn_of_ending(closing.ending);
    if (ending_is_exec(closing.ending))
        encoder_warning(&transcript->encoder, warning);
    else if (!warn(transcript, warning, err))
        return false;

    struct buffer ending = {0};
    if (closing.ending == ENDING_UNKNOWN && transcript->has_exited)
        buffer_puts(&ending, "exited");
    else
        statements_describe_ending(&ending, &closing);
    encoder_fact(&transcript->encoder, "ended", buffer_text(&ending));
    buffer_free(&ending);

    /* A recording without its last record counts as cut short. The time is that of the latest
     * record, since a large process takes long to vanish. */
    bool is_whole = closing.ending != ENDING_ABANDONED && closing.ending != ENDING_LEFT;
    if (is_whole && !transcript->is_unsound)
        encoder_moment(&transcript->encoder, 0, RECORD_END);
    return true;
}

bool transcript_open(struct transcript *transcript, struct office *office,
                     const struct letter *letter, struct error *err)
{
    assert(letter->kind == LETTER_OPENING);
    transcript->office = office;
    transcript->serial = letter->serial;
    transcript->start_time = letter->time;
    memcpy(&transcript->opening, letter->content, sizeof transcript->opening);
    return transcript->opening.has_agent || start(transcript, 0, "", err);
}

bool transcript_take(struct transcript *transcript, struct letter *letter, struct error *err)
{
    if (letter->kind == LETTER_MESSAGES)
        return take_messages(transcript, letter, err);
    if (!transcript->has_started)
        return true;
    if (letter->kind == LETTER_CLOSING)
        return take_closing(transcript, letter, err);
    if (letter->kind == LETTER_HEAP)
        return transcript->is_unsound || take_heap(transcript, letter, err);

    assert(letter->kind == LETTER_READING);
    struct observation seen;
    memcpy(&seen, letter->content, sizeof seen);
    if (!transcript->opening.has_agent)
        seen.gauges[GAUGE_HEAP_BYTES] = transcript->latest.gauges[GAUGE_HEAP_BYTES];
    transcript->latest = seen;
    if (!transcript->is_unsound)
        write_reading(transcript, letter->time, seen.status, seen.gauges);
    return true;
}

void transcript_free(struct transcript *transcript)
{
    encoder_free(&transcript->encoder);
    names_free(&transcript->warnings);
    catalog_release(transcript->catalog);
    map_free(&transcript->frame_of_key);
    array_free(&transcript->stack);
    array_free(&transcript->blocks);
    map_free(&transcript->place_of_id);
    heap_records_free(&transcript->heap_records);
}

void office_free(struct office *office)
{
    while (office->bequests.count > 0)
        drop_bequest(office, 0);
    array_free(&office->bequests);
    code_files_free(&office->files);
}
