#include "model/log/derive.h"

#include "model/log/fates.h"

bool derivation_skips(const struct derivation *derivation, size_t index)
{
    const struct block_log *log = derivation->log;
    const struct chunk_entry *entry = &log->chunks.items[index];
    if (derivation->only_survivors && entry->last_fate <= derivation->last)
        return true;
    const struct block_filter *filter = derivation->filter;
    if (!filter)
        return false;

    /* Its blocks were allocated by its end, and none was collected before its start. */
    if (filter->allocated.given && filter->allocated.low > seconds_of(entry->last_time))
        return true;
    if (!filter->collected.given)
        return false;
    if (filter->collected.high < seconds_of(log_time_before(log, index)))
        return true;
    size_t last_chunk = log_chunk_of(log, entry->last_fate);
    return last_chunk < log->chunks.count &&
           filter->collected.low > seconds_of(log->chunks.items[last_chunk].last_time);
}

static bool needs_fates(const struct derivation *derivation)
{
    if (derivation->only_survivors || derivation->source == SOURCE_SAMPLE_LIFETIMES)
        return true;
    return derivation->filter && block_filter_needs_fates(derivation->filter);
}

/* Replaces each block's samples with its weight, or with 0 if it is left out. */
static void weigh_blocks(const struct derivation *derivation, struct chunk *chunk)
{
    struct block *blocks = chunk->blocks.items;
    size_t count = chunk->blocks.count;
    if (derivation->only_survivors)
        for (size_t i = 0; i < count; i++)
            blocks[i].samples *= blocks[i].collected > derivation->last;
    if (derivation->filter) {
        const struct block_filter filter = *derivation->filter; /* no store can change a copy */
        for (size_t i = 0; i < count; i++)
            blocks[i].samples *= block_passes(&blocks[i], &filter, derivation->word_bytes);
    }
    enum metric_source source = derivation->source;
    bool counts_samples =
        source == SOURCE_LIVE_SAMPLES || source == SOURCE_ALLOCATED || source == SOURCE_PROMOTED;
    if (counts_samples && !derivation->log->has_native)
        return;
    for (size_t i = 0; i < count; i++)
        blocks[i].samples = block_weight(&blocks[i], source);
}

bool derive_changes(const struct derivation *derivation, size_t index, struct chunk *chunk,
                    struct series *series, struct error *err)
{
    if (!chunk_load(chunk, derivation->log, index, err))
        return false;
    if (needs_fates(derivation) && !fates_apply(chunk, derivation->log, index, err))
        return false;
    if (!array_reserve(&series->changes, chunk->events.count))
        return error_memory(err);
    weigh_blocks(derivation, chunk);

    const int64_t signs[] = {
        block_event_sign(BLOCK_ALLOCATED, derivation->source),
        block_event_sign(BLOCK_PROMOTED, derivation->source),
        block_event_sign(BLOCK_COLLECTED, derivation->source),
    };
    int64_t first_tick = chunk->first_tick;
    int64_t first = derivation->after < first_tick ? 0 : derivation->after + 1 - first_tick;
    int64_t end = (int64_t)chunk->events.count;
    if (derivation->last < first_tick + end)
        end = derivation->last + 1 - first_tick;

    const struct chunk_event *events = chunk->events.items;
    const struct block *blocks = chunk->blocks.items;
    struct change *out = series->changes.items + series->changes.count;
    for (int64_t i = first; i < end; i++) {
        const struct block *block = &blocks[events[i].block];
        int64_t delta = signs[events[i].kind] * block->samples;
        *out = (struct change){first_tick + i, block->node, delta};
        out += delta != 0; /* a branch would be mispredicted under most filters */
    }
    series->changes.count = out - series->changes.items;
    return true;
}
