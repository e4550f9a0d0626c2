#include "model/log/log.h"

#include <assert.h>

#define TIME_LIMIT (INT64_C(1) << 53) /* microseconds, which a double holds exactly */

void log_free(struct block_log *log)
{
    if (!log)
        return;
    blob_store_release(log->store);
    array_free(&log->chunks);
    array_free(&log->fates);
    array_free(&log->stretches);
    array_free(&log->node_of_stack);
    array_free(&log->totals);
    free(log);
}

/* No two entries of a kind share a blob, or a small file could be made to read one for ever. */
static bool has_sound_chunks(const struct block_log *log)
{
    for (size_t i = 0; i < log->chunks.count; i++) {
        const struct chunk_entry *chunk = &log->chunks.items[i];
        if (i > 0 && chunk->blob <= chunk[-1].blob)
            return false;
        int64_t events = (int64_t)chunk->end_tick - log_first_tick(log, i);
        if (events < 1 || events > CHUNK_EVENT_LIMIT || chunk->end_tick == NO_TICK)
            return false;
        if (chunk->last_time < log_time_before(log, i) || chunk->last_time >= TIME_LIMIT)
            return false;
    }
    return true;
}

static bool has_sound_fates(const struct block_log *log)
{
    for (size_t i = 0; i < log->fates.count; i++) {
        const struct fates_entry *fates = &log->fates.items[i];
        if (fates->chunk >= log->chunks.count)
            return false;
        if (i == 0 || fates->chunk > fates[-1].chunk)
            continue;
        if (fates->chunk < fates[-1].chunk || fates->blob <= fates[-1].blob)
            return false;
    }
    return true;
}

static bool has_sound_stretches(const struct block_log *log)
{
    for (size_t i = 0; i < log->stretches.count; i++) {
        const struct stretch_entry *stretch = &log->stretches.items[i];
        if (i > 0 &&
            (stretch->blob <= stretch[-1].blob || stretch->first_chunk < stretch[-1].end_chunk))
            return false;
        if (stretch->end_chunk <= stretch->first_chunk || stretch->end_chunk > log->chunks.count)
            return false;
    }
    return true;
}

bool log_is_sound(const struct block_log *log)
{
    return has_sound_chunks(log) && has_sound_fates(log) && has_sound_stretches(log);
}

size_t log_chunk_of(const struct block_log *log, int64_t tick)
{
    size_t low = 0;
    size_t high = log->chunks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (log->chunks.items[middle].end_tick <= tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t log_peak_tick(const struct block_log *log, enum metric_source source)
{
    assert(source == SOURCE_LIVE_SAMPLES || source == SOURCE_NATIVE_LIVE);
    return source == SOURCE_NATIVE_LIVE ? log->native_peak_tick : log->peak_tick;
}

int64_t amounts_sum(const struct amounts *amounts, enum metric_source source)
{
    assert(source != SOURCE_SERIES && source != SOURCE_SAMPLE_LIFETIMES);
    if (source == SOURCE_NATIVE_ALLOCATED)
        return (int64_t)amounts->native_allocated;
    if (source == SOURCE_NATIVE_LIVE)
        return (int64_t)(amounts->native_allocated - amounts->native_freed);
    bool is_of_blocks = source == SOURCE_LIVE_BLOCKS || source == SOURCE_ALLOCATED_BLOCKS;
    uint64_t sum = 0;
    for (enum block_event event = BLOCK_ALLOCATED; event <= BLOCK_COLLECTED; event++) {
        uint64_t amount = is_of_blocks ? amounts->of[event].parts : amounts->of[event].samples;
        sum += amount * block_event_sign(event, source);
    }
    return (int64_t)sum;
}
