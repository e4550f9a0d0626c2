#include "model/log/writer.h"

#include <assert.h>
#include <string.h>

#include "base/units.h"
#include "model/log/fates.h"
#include "model/log/stretches.h"

/* Few enough that finding a moment is quick, and that a chunk stays in the processor's cache. */
#define CHUNK_EVENTS 8192

/* Fates are gathered until they are as many as the events of so many chunks. */
#define CHUNKS_OF_FATES 32

struct log_writer {
    struct block_log log; /* up to the chunk that is being filled */
    size_t chunk_events;
    struct chunk_encoder encoder;
    struct chunk_entry entry;    /* of that chunk */
    ARRAY(uint32_t) live_counts; /* for each chunk, that one too: its blocks that are live */
    ARRAY(struct fate) fates;    /* not yet written */
    struct stretch_sums sums;
    struct blob_saver saver;

    int64_t time;
    uint64_t live, highest; /* samples: now, and at the peak */
    uint64_t native_highest;
};

bool log_check_length(uint64_t events, struct error *err)
{
    if (events < NO_TICK - 1)
        return true;
    return error_set(err, "the trace has more than the limit of 4,294,967,294 events");
}

static bool begin_chunk(struct log_writer *writer, struct error *err)
{
    struct block_log *log = &writer->log;
    writer->entry = (struct chunk_entry){.first_number = UINT32_MAX};
    if (!chunk_begin(&writer->encoder, log_tick_count(log), writer->time, writer->chunk_events))
        return error_memory(err);
    if (!array_push(&writer->live_counts, 0) || !array_push(&log->totals, log->final))
        return error_memory(err);
    return true;
}

struct log_writer *log_writer_new(struct blob_store *store, struct error *err)
{
    struct log_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        error_memory(err);
        return NULL;
    }
    writer->log.store = blob_store_hold(store);
    writer->saver.store = store;
    const char *setting = getenv("PROFVIEW_CHUNK_EVENTS");
    int64_t events;
    if (!setting || !units_parse_integer(setting, 1, CHUNK_EVENT_LIMIT, &events))
        events = CHUNK_EVENTS;
    writer->chunk_events = events;
    if (!begin_chunk(writer, err)) {
        log_writer_free(writer);
        return NULL;
    }
    return writer;
}

struct log_writer *log_writer_open(struct blob_store *destination, scratch_opener *open_scratch,
                                   struct error *err)
{
    if (destination)
        return log_writer_new(destination, err);
    struct blob_store *store = open_scratch(err);
    if (!store)
        return NULL;
    struct log_writer *writer = log_writer_new(store, err);
    blob_store_release(store);
    return writer;
}

void log_writer_free(struct log_writer *writer)
{
    if (!writer)
        return;
    blob_saver_free(&writer->saver);
    blob_store_release(writer->log.store);
    array_free(&writer->log.chunks);
    array_free(&writer->log.fates);
    array_free(&writer->log.stretches);
    array_free(&writer->log.totals);
    array_free(&writer->encoder.bytes);
    array_free(&writer->live_counts);
    array_free(&writer->fates);
    stretch_sums_free(&writer->sums);
    free(writer);
}

static bool write_fates(struct log_writer *writer, struct error *err)
{
    size_t count = writer->fates.count;
    writer->fates.count = 0;
    return fates_write(writer->fates.items, count, &writer->log, &writer->saver, err);
}

static bool end_chunk(struct log_writer *writer, struct error *err)
{
    struct block_log *log = &writer->log;
    const struct chunk_encoder *encoder = &writer->encoder;
    struct chunk_entry entry = writer->entry;
    entry.end_tick = encoder->first_tick + encoder->event_count;
    entry.last_time = writer->time;
    entry.last_fate = entry.end_tick - 1;
    if (entry.end_number == 0)
        entry.first_number = 0;
    if (!blob_saver_add(&writer->saver, encoder->bytes.items, encoder->bytes.count,
                        encoder->event_count / EVENTS_PER_BYTE, &entry.blob, err))
        return false;
    if (!array_push(&log->chunks, entry))
        return error_memory(err);

    bool has_many_fates = writer->fates.count >= CHUNKS_OF_FATES * writer->chunk_events;
    if (has_many_fates && !write_fates(writer, err))
        return false;
    if (!stretch_end_chunk(&writer->sums, log, writer->chunk_events, &writer->saver, err))
        return false;
    return begin_chunk(writer, err);
}

static void write_allocation(struct log_writer *writer, struct live_block *live, uint32_t tick,
                             int64_t time)
{
    struct block *block = &live->block;
    block->allocated = tick;
    block->allocated_at = time;
    block->promoted = NO_TICK;
    block->collected = NO_TICK;
    live->parts = block_weight(block, SOURCE_LIVE_BLOCKS);
    uint32_t chunk = writer->log.chunks.count;
    struct mention mention = {chunk, chunk_put_allocation(&writer->encoder, block)};
    live->first = mention;
    live->latest = mention;
    writer->live_counts.items[chunk]++;

    if (block->number < writer->entry.first_number)
        writer->entry.first_number = block->number;
    if (block->number >= writer->entry.end_number)
        writer->entry.end_number = block->number + 1;
    if (block->node >= writer->log.stack_count)
        writer->log.stack_count = (size_t)block->node + 1;
}

/* Tells an earlier chunk of an event. False when memory runs out. */
static bool add_fate(struct log_writer *writer, struct mention mention, enum block_event event,
                     uint32_t tick, int64_t time)
{
    if (event == BLOCK_COLLECTED) {
        writer->live_counts.items[mention.chunk]--;
        writer->log.chunks.items[mention.chunk].last_fate = tick;
    }
    return array_push(&writer->fates,
                      (struct fate){mention.chunk, mention.block, event, tick, time});
}

/* A promotion or a collection. False when memory runs out. */
static bool write_later_event(struct log_writer *writer, struct live_block *live,
                              enum block_event event, uint32_t tick, int64_t time)
{
    uint32_t chunk = writer->log.chunks.count;
    if (live->first.chunk != chunk && !add_fate(writer, live->first, event, tick, time))
        return false;
    if (live->latest.chunk == chunk) {
        chunk_put_event(&writer->encoder, live->latest.block, event, time);
    } else {
        bool has_two_mentions = live->latest.chunk != live->first.chunk;
        if (has_two_mentions && !add_fate(writer, live->latest, event, tick, time))
            return false;
        uint32_t block = chunk_put_older(&writer->encoder, &live->block, event, time);
        live->latest = (struct mention){chunk, block};
        writer->live_counts.items[chunk]++;
    }
    if (event == BLOCK_COLLECTED)
        writer->live_counts.items[chunk]--;
    bool can_happen = block_befall(&live->block, event, tick, time);
    assert(can_happen);
    (void)can_happen;
    return true;
}

/* The lifetimes of all samples are the area under the live ones. */
static void pass_time(struct log_writer *writer, int64_t time)
{
    struct block_log *log = &writer->log;
    int64_t step = time - writer->time;
    log->lifetimes += writer->live * step;
    log->magnitudes[SOURCE_SAMPLE_LIFETIMES] += (double)(int64_t)writer->live * (double)step;
    writer->time = time;
}

static void note_native_allocation(struct log_writer *writer, int64_t samples, uint32_t tick)
{
    struct block_log *log = &writer->log;
    assert(log->has_native);
    log->magnitudes[SOURCE_NATIVE_ALLOCATED] += (double)samples;
    uint64_t live = log->final.native_allocated - log->final.native_freed;
    if (live > writer->native_highest) {
        writer->native_highest = live;
        log->native_peak_tick = tick;
    }
}

static void add_to_totals(struct log_writer *writer, enum block_event event,
                          const struct live_block *live, uint32_t tick)
{
    struct block_log *log = &writer->log;
    int64_t samples = live->block.samples;
    amounts_add(&log->final, event, &live->block, live->parts);
    if (live->block.heap == HEAP_NATIVE) {
        if (event == BLOCK_ALLOCATED)
            note_native_allocation(writer, samples, tick);
        return;
    }
    if (event == BLOCK_COLLECTED)
        writer->live -= samples;
    if (event != BLOCK_ALLOCATED)
        return;
    log->magnitudes[SOURCE_ALLOCATED] += (double)samples;
    log->magnitudes[SOURCE_ALLOCATED_BLOCKS] += (double)live->parts;
    writer->live += samples;
    if (writer->live > writer->highest) {
        writer->highest = writer->live;
        log->peak_tick = tick;
    }
}

bool log_write(struct log_writer *writer, struct live_block *live, enum block_event event,
               int64_t time, struct error *err)
{
    assert(time >= writer->time);
    uint32_t tick = writer->encoder.first_tick + writer->encoder.event_count;
    if (!log_check_length(tick, err))
        return false;
    struct amounts *sums = stretch_sums_of(&writer->sums, live->block.node);
    if (!sums)
        return error_memory(err);
    __builtin_prefetch(&sums->of[event], 1);
    if (event == BLOCK_ALLOCATED)
        write_allocation(writer, live, tick, time);
    else if (!write_later_event(writer, live, event, tick, time))
        return error_memory(err);

    amounts_add(sums, event, &live->block, live->parts);
    if (time > writer->time)
        pass_time(writer, time);
    add_to_totals(writer, event, live, tick);

    if (writer->encoder.event_count == writer->chunk_events)
        return end_chunk(writer, err);
    return true;
}

void log_allow_native(struct log_writer *writer)
{
    assert(writer->log.chunks.count == 0 && writer->encoder.event_count == 0);
    writer->log.has_native = true;
}

bool log_write_pause(struct log_writer *writer, int64_t time, uint32_t *tick, struct error *err)
{
    assert(time >= writer->time);
    *tick = writer->encoder.first_tick + writer->encoder.event_count;
    if (!log_check_length(*tick, err))
        return false;
    chunk_put_pause(&writer->encoder, time);
    pass_time(writer, time);
    if (writer->encoder.event_count == writer->chunk_events)
        return end_chunk(writer, err);
    return true;
}

/* False when memory runs out. */
static bool copy_index(const struct log_writer *writer, struct block_log *copy)
{
    const struct block_log *log = &writer->log;
    if (!array_append(&copy->chunks, log->chunks.items, log->chunks.count))
        return false;
    if (!array_append(&copy->fates, log->fates.items, log->fates.count))
        return false;
    if (!array_append(&copy->stretches, log->stretches.items, log->stretches.count))
        return false;
    if (!array_append(&copy->totals, log->totals.items, log->totals.count))
        return false;
    for (size_t i = 0; i < copy->chunks.count; i++)
        if (writer->live_counts.items[i] > 0)
            copy->chunks.items[i].last_fate = NO_TICK;

    copy->stack_count = log->stack_count;
    copy->final = log->final;
    copy->lifetimes = log->lifetimes;
    copy->has_native = log->has_native;
    copy->peak_tick = log->peak_tick;
    copy->native_peak_tick = log->native_peak_tick;
    double *magnitudes = memcpy(copy->magnitudes, log->magnitudes, sizeof copy->magnitudes);
    magnitudes[SOURCE_PROMOTED] = magnitudes[SOURCE_ALLOCATED];
    magnitudes[SOURCE_LIVE_SAMPLES] = 2 * magnitudes[SOURCE_ALLOCATED];
    magnitudes[SOURCE_LIVE_BLOCKS] = 2 * magnitudes[SOURCE_ALLOCATED_BLOCKS];
    magnitudes[SOURCE_NATIVE_LIVE] = 2 * magnitudes[SOURCE_NATIVE_ALLOCATED];
    return true;
}

struct block_log *log_publish(struct log_writer *writer, struct error *err)
{
    if (writer->encoder.event_count > 0 && !end_chunk(writer, err))
        return NULL;
    if (!write_fates(writer, err) || !blob_saver_flush(&writer->saver, err))
        return NULL;
    struct block_log *log = calloc(1, sizeof *log);
    if (!log || !copy_index(writer, log)) {
        log_free(log);
        error_memory(err);
        return NULL;
    }
    log->store = blob_store_hold(writer->log.store);
    return log;
}
