/* A stack is its number, and its zigzag sum for each of the stored sources, all as varints. */
#include "model/log/stretches.h"

#include <assert.h>

#include "base/varint.h"

static const enum metric_source stored_sources[] = {
    SOURCE_LIVE_SAMPLES,     SOURCE_LIVE_BLOCKS, SOURCE_ALLOCATED,        SOURCE_PROMOTED,
    SOURCE_ALLOCATED_BLOCKS, SOURCE_NATIVE_LIVE, SOURCE_NATIVE_ALLOCATED,
};
#define NATIVE_SOURCES 2 /* the last of those, which only a log with native blocks stores */

/* These go by the size of a chunk, so that a test can make everything small. */
#define LEAST_STRETCH 8 /* chunks */
#define STACKS_PER_CHUNK 128

#define EVENTS_PER_NEW_STACK 8

#define STACK_SIZE_LIMIT ((1 + COUNT_OF(stored_sources)) * VARINT_LIMIT)

static size_t count_stored_sources(const struct block_log *log)
{
    return COUNT_OF(stored_sources) - (log->has_native ? 0 : NATIVE_SOURCES);
}

struct amounts *stretch_sums_add_stack(struct stretch_sums *sums, uint32_t stack)
{
    while (sums->places.count <= stack)
        if (!array_push(&sums->places, 0))
            return NULL;
    if (!array_push(&sums->stacks, (struct stack_sums){.stack = stack}))
        return NULL;
    sums->places.items[stack] = sums->stacks.count;
    return &sums->stacks.items[sums->stacks.count - 1].amounts;
}

static bool write_stretch(const struct stretch_sums *sums, struct block_log *log,
                          struct blob_saver *saver, struct error *err)
{
    uint8_t *bytes = malloc(sums->stacks.count * STACK_SIZE_LIMIT + 1);
    if (!bytes)
        return error_memory(err);
    uint8_t *out = bytes;
    for (size_t i = 0; i < sums->stacks.count; i++) {
        const struct stack_sums *stack = &sums->stacks.items[i];
        out = varint_put(out, stack->stack);
        for (size_t j = 0; j < count_stored_sources(log); j++)
            out = varint_put(out, zigzag(amounts_sum(&stack->amounts, stored_sources[j])));
    }

    struct stretch_entry entry = {.first_chunk = sums->first_chunk, .end_chunk = log->chunks.count};
    bool ok = blob_saver_add(saver, bytes, out - bytes, 0, &entry.blob, err);
    free(bytes);
    if (!ok)
        return false;
    if (!array_push(&log->stretches, entry))
        return error_memory(err);
    return true;
}

static void start_stretch(struct stretch_sums *sums, const struct block_log *log)
{
    for (size_t i = 0; i < sums->stacks.count; i++)
        sums->places.items[sums->stacks.items[i].stack] = 0;
    sums->stacks.count = 0;
    sums->first_chunk = log->chunks.count;
    sums->stacks_before = log->stack_count;
}

/* A stretch must be much shorter to read than its chunks, so the more stacks it has, the longer it
 * gets. While many of the stacks are new, it would never get there. It is then given up, and so is
 * the next from its start, which saves adding it up. */
bool stretch_end_chunk(struct stretch_sums *sums, struct block_log *log, size_t chunk_events,
                       struct blob_saver *saver, struct error *err)
{
    size_t events = log_tick_count(log) - log_first_tick(log, sums->first_chunk);
    size_t full_chunks = events / chunk_events;
    if (full_chunks < LEAST_STRETCH)
        return true;
    bool has_many_new = (log->stack_count - sums->stacks_before) * EVENTS_PER_NEW_STACK > events;
    if (!has_many_new && !sums->is_given_up) {
        if (sums->stacks.count > full_chunks * STACKS_PER_CHUNK)
            return true;
        if (!write_stretch(sums, log, saver, err))
            return false;
    }
    start_stretch(sums, log);
    sums->is_given_up = has_many_new;
    return true;
}

void stretch_sums_free(struct stretch_sums *sums)
{
    array_free(&sums->stacks);
    array_free(&sums->places);
}

bool stretch_read(const struct block_log *log, size_t index, enum metric_source source,
                  struct blob_coder *coder, struct series *series, struct error *err)
{
    assert(source != SOURCE_SERIES && source != SOURCE_SAMPLE_LIFETIMES);
    const struct stretch_entry *entry = &log->stretches.items[index];
    uint32_t first_tick = log_first_tick(log, entry->first_chunk);
    uint32_t last_tick = log_first_tick(log, entry->end_chunk) - 1;
    size_t most = last_tick - first_tick + 1;
    if (most > log->stack_count)
        most = log->stack_count;
    if (!blob_load(coder, log->store, entry->blob, most * STACK_SIZE_LIMIT, err))
        return false;

    const uint8_t *in = coder->bytes.items;
    const uint8_t *end = in + coder->bytes.count;
    size_t source_count = count_stored_sources(log);
    while (in < end) {
        uint64_t stack = varint_take(&in);
        int64_t sum = 0;
        for (size_t i = 0; i < source_count; i++) {
            uint64_t code = varint_take(&in);
            if (stored_sources[i] == source)
                sum = (int64_t)unzigzag(code);
        }
        if (stack >= log->stack_count || in > end)
            return blob_damaged(log->store, err, "the sums of stretch %zu are unsound", index);
        struct change change = {last_tick, log_node_of(log, stack), sum};
        if (sum != 0 && !array_push(&series->changes, change))
            return error_memory(err);
    }
    return true;
}
