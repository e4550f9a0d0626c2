/* A stack is six varints: its number, and its zigzag sum for each of the stored sources. */
#include "model/log/stretches.h"

#include <assert.h>

#include "base/varint.h"

static const enum metric_source stored_sources[] = {
    SOURCE_LIVE_SAMPLES, SOURCE_LIVE_BLOCKS,      SOURCE_ALLOCATED,
    SOURCE_PROMOTED,     SOURCE_ALLOCATED_BLOCKS,
};

#define STACK_SIZE_LIMIT ((1 + COUNT_OF(stored_sources)) * VARINT_LIMIT)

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

bool stretch_write(struct stretch_sums *sums, struct block_log *log, struct blob_coder *coder,
                   struct error *err)
{
    byte_list *bytes = &coder->bytes;
    bytes->count = 0;
    if (!array_reserve(bytes, sums->stacks.count * STACK_SIZE_LIMIT + 1))
        return error_memory(err);
    uint8_t *out = bytes->items;
    for (size_t i = 0; i < sums->stacks.count; i++) {
        const struct stack_sums *stack = &sums->stacks.items[i];
        out = varint_put(out, stack->stack);
        for (size_t j = 0; j < COUNT_OF(stored_sources); j++)
            out = varint_put(out, zigzag(stack->amounts.of[stored_sources[j]]));
        sums->places.items[stack->stack] = 0;
    }
    sums->stacks.count = 0;

    struct stretch_entry entry = {.end_chunk = log->chunks.count};
    if (!blob_save(coder, log->store, bytes->items, out - bytes->items, 0, &entry.blob, err))
        return false;
    if (!array_push(&log->stretches, entry))
        return error_memory(err);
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
    uint32_t first_tick = log_first_tick(log, index ? entry[-1].end_chunk : 0);
    uint32_t last_tick = log_first_tick(log, entry->end_chunk) - 1;
    size_t most = last_tick - first_tick + 1;
    if (most > log->stack_count)
        most = log->stack_count;
    if (!blob_load(coder, log->store, entry->blob, most * STACK_SIZE_LIMIT, err))
        return false;

    const uint8_t *in = coder->bytes.items;
    const uint8_t *end = in + coder->bytes.count;
    while (in < end) {
        uint64_t stack = varint_take(&in);
        int64_t sum = 0;
        for (size_t i = 0; i < COUNT_OF(stored_sources); i++) {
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
