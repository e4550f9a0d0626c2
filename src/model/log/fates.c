/* A fate is three varints: its block, times two and plus one for a promotion; the step of its tick;
 * and the step of its time. The first steps are from the last event of the chunk. */
#include "model/log/fates.h"

#include <assert.h>

#include "base/varint.h"

#define FATE_SIZE_LIMIT (3 * VARINT_LIMIT)

/* ---- Writing ---- */

static bool write_blob(const struct fate *fates, size_t count, struct block_log *log,
                       struct blob_saver *saver, uint32_t *blob, struct error *err)
{
    uint8_t *bytes = malloc(count * FATE_SIZE_LIMIT + 1);
    if (!bytes)
        return error_memory(err);

    const struct chunk_entry *chunk = &log->chunks.items[fates[0].chunk];
    uint32_t tick = chunk->end_tick - 1;
    int64_t time = chunk->last_time;
    uint8_t *out = bytes;
    for (const struct fate *fate = fates; fate < fates + count; fate++) {
        assert(fate->tick > tick && fate->time >= time);
        out = varint_put(out, fate->block << 1 | (fate->event == BLOCK_PROMOTED));
        out = varint_put(out, fate->tick - tick);
        out = varint_put(out, fate->time - time);
        tick = fate->tick;
        time = fate->time;
    }
    bool ok = blob_saver_add(saver, bytes, out - bytes, 0, blob, err);
    free(bytes);
    return ok;
}

/* A counting sort, which keeps the order within a chunk. NULL when memory runs out. */
static struct fate *sort_by_chunk(const struct fate *fates, size_t count, size_t chunk_count)
{
    size_t *starts = array_new(chunk_count + 1, sizeof *starts);
    struct fate *sorted = array_new(count, sizeof *sorted);
    if (!starts || !sorted) {
        free(starts);
        free(sorted);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        starts[fates[i].chunk + 1]++;
    for (size_t chunk = 1; chunk < chunk_count; chunk++)
        starts[chunk] += starts[chunk - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[fates[i].chunk]++] = fates[i];
    free(starts);
    return sorted;
}

static int by_chunk(const void *left, const void *right)
{
    const struct fates_entry *a = left;
    const struct fates_entry *b = right;
    if (a->chunk != b->chunk)
        return a->chunk < b->chunk ? -1 : 1;
    return (a->blob > b->blob) - (a->blob < b->blob);
}

/* How many of the log's entries are for earlier chunks. */
static size_t entries_before(const struct block_log *log, size_t chunk)
{
    size_t low = 0;
    size_t high = log->fates.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (log->fates.items[middle].chunk < chunk)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool write_sorted(const struct fate *fates, size_t count, struct block_log *log,
                         struct blob_saver *saver, struct error *err)
{
    size_t in_place = entries_before(log, fates[0].chunk);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && fates[end].chunk == fates[first].chunk)
            end++;
        struct fates_entry entry = {.chunk = fates[first].chunk};
        if (!write_blob(fates + first, end - first, log, saver, &entry.blob, err))
            return false;
        if (!array_push(&log->fates, entry))
            return error_memory(err);
    }
    qsort(log->fates.items + in_place, log->fates.count - in_place, sizeof *log->fates.items,
          by_chunk);
    return true;
}

bool fates_write(const struct fate *fates, size_t count, struct block_log *log,
                 struct blob_saver *saver, struct error *err)
{
    if (count == 0)
        return true;
    struct fate *sorted = sort_by_chunk(fates, count, log->chunks.count);
    if (!sorted)
        return error_memory(err);
    bool ok = write_sorted(sorted, count, log, saver, err);
    free(sorted);
    return ok;
}

/* ---- Reading ---- */

/* False if the bytes make no sense. */
static bool decode(struct chunk *chunk, const struct block_log *log, size_t index)
{
    const uint8_t *in = chunk->coder.bytes.items;
    const uint8_t *end = in + chunk->coder.bytes.count;
    uint32_t last_tick = log_tick_count(log) - 1;
    int64_t last_time = log_time_before(log, log->chunks.count);
    uint32_t tick = log->chunks.items[index].end_tick - 1;
    int64_t time = log->chunks.items[index].last_time;
    while (in < end) {
        uint64_t code = varint_take(&in);
        uint64_t tick_step = varint_take(&in);
        uint64_t time_step = varint_take(&in);
        if (code >> 1 >= chunk->blocks.count || tick_step == 0 || tick_step > last_tick - tick)
            return false;
        if (time_step > (uint64_t)(last_time - time))
            return false;
        tick += tick_step;
        time += (int64_t)time_step;
        struct block *block = &chunk->blocks.items[code >> 1];
        if (block->promoted != NO_TICK && block->promoted >= tick)
            return false;
        if (!block_befall(block, code & 1 ? BLOCK_PROMOTED : BLOCK_COLLECTED, tick, time))
            return false;
    }
    return in == end && end > chunk->coder.bytes.items;
}

bool fates_apply(struct chunk *chunk, const struct block_log *log, size_t index, struct error *err)
{
    size_t limit = 2 * chunk->blocks.count * FATE_SIZE_LIMIT;
    for (size_t i = entries_before(log, index); i < log->fates.count; i++) {
        const struct fates_entry *entry = &log->fates.items[i];
        if (entry->chunk != index)
            break;
        if (!blob_load(&chunk->coder, log->store, entry->blob, limit, err))
            return false;
        if (!decode(chunk, log, index))
            return blob_damaged(log->store, err, "the fates of chunk %zu are unsound", index);
    }
    return true;
}
