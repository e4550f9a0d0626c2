/* An event is varints: a code, the step of its time, and what the code announces. docs/cache.md has
 * a table of the codes. */
#include "model/log/chunk.h"

#include <assert.h>

#include "base/varint.h"

#define KIND_MASK 3
#define CODE_OLDER 3 /* the first event here of a block from an earlier chunk */

#define TIME_PASSES 4
#define REST_SHIFT 3

#define HEAP_BITS 2
#define EVENT_SIZE_LIMIT (11 * VARINT_LIMIT)
static_assert(EVENT_SIZE_LIMIT <= BLOB_SLACK, "an event is read before its end is checked");

/* What follows an allocation's stack and flags. Most have none of these, and then no flags. */
enum {
    HAS_SAMPLES = 1, /* other than 1 */
    HAS_PLACE = 2,   /* other than that of the allocation before */
    HAS_NUMBER = 4,  /* other than the next */
};

/* The flags of CODE_OLDER. */
enum {
    WAS_PROMOTED = 1,
    IS_PROMOTION = 2, /* and not a collection */
    IS_PAUSE = 4,     /* there is no block, and nothing follows */
};

/* ---- Writing ---- */

static uint32_t place_of(const struct block *block)
{
    return (uint32_t)block->domain << HEAP_BITS | block->heap;
}

bool chunk_begin(struct chunk_encoder *encoder, uint32_t first_tick, int64_t time_before,
                 size_t most_events)
{
    encoder->bytes.count = 0;
    encoder->first_tick = first_tick;
    encoder->event_count = 0;
    encoder->block_count = 0;
    encoder->context = (struct chunk_context){.time = time_before};
    return array_reserve(&encoder->bytes, most_events * EVENT_SIZE_LIMIT + 1);
}

static inline uint8_t *start_event(struct chunk_encoder *encoder, unsigned kind, uint64_t rest,
                                   int64_t time)
{
    assert(time >= encoder->context.time);
    uint64_t step = time - encoder->context.time;
    encoder->context.time = time;
    encoder->event_count++;
    uint8_t *out = encoder->bytes.items + encoder->bytes.count;
    out = varint_put(out, rest << REST_SHIFT | (step ? TIME_PASSES : 0) | kind);
    uint8_t *end = varint_put(out, step);
    return step ? end : out;
}

static void end_event(struct chunk_encoder *encoder, const uint8_t *end)
{
    encoder->bytes.count = end - encoder->bytes.items;
    assert(encoder->bytes.count < encoder->bytes.capacity);
}

uint32_t chunk_put_allocation(struct chunk_encoder *encoder, const struct block *block)
{
    const struct chunk_context before = encoder->context;
    unsigned flags = 0;
    if (block->samples != 1)
        flags |= HAS_SAMPLES;
    if (place_of(block) != before.place)
        flags |= HAS_PLACE;
    if (block->number != before.next_number)
        flags |= HAS_NUMBER;

    uint64_t rest = (uint64_t)block->length << 1 | (flags != 0);
    uint8_t *out = start_event(encoder, BLOCK_ALLOCATED, rest, block->allocated_at);
    out = varint_put(out, zigzag((uint64_t)block->node - before.stack));
    if (flags)
        out = varint_put(out, flags);
    if (flags & HAS_SAMPLES)
        out = varint_put(out, block->samples);
    if (flags & HAS_PLACE)
        out = varint_put(out, place_of(block));
    if (flags & HAS_NUMBER)
        out = varint_put(out, zigzag((uint64_t)block->number - before.next_number));
    end_event(encoder, out);

    encoder->context.stack = block->node;
    encoder->context.place = place_of(block);
    encoder->context.next_number = block->number + 1;
    return encoder->block_count++;
}

uint32_t chunk_put_older(struct chunk_encoder *encoder, const struct block *block,
                         enum block_event event, int64_t time)
{
    assert(block->allocated < encoder->first_tick);
    unsigned flags = 0;
    if (block->promoted != NO_TICK)
        flags |= WAS_PROMOTED;
    if (event == BLOCK_PROMOTED)
        flags |= IS_PROMOTION;

    uint8_t *out = start_event(encoder, CODE_OLDER, flags, time);
    out = varint_put(out, block->node);
    out = varint_put(out, block->length);
    out = varint_put(out, block->samples);
    out = varint_put(out, place_of(block));
    out = varint_put(out, encoder->first_tick - block->allocated);
    out = varint_put(out, time - block->allocated_at);
    if (flags & WAS_PROMOTED) {
        out = varint_put(out, block->promoted - block->allocated);
        out = varint_put(out, block->promoted_at - block->allocated_at);
    }
    end_event(encoder, out);
    return encoder->block_count++;
}

void chunk_put_pause(struct chunk_encoder *encoder, int64_t time)
{
    end_event(encoder, start_event(encoder, CODE_OLDER, IS_PAUSE, time));
}

void chunk_put_event(struct chunk_encoder *encoder, uint32_t block, enum block_event event,
                     int64_t time)
{
    assert(event != BLOCK_ALLOCATED && block < encoder->block_count);
    uint64_t step = zigzag((uint64_t)block - encoder->context.block);
    encoder->context.block = block;
    end_event(encoder, start_event(encoder, event, step, time));
}

/* ---- Reading. Each function is false if the bytes make no sense. ---- */

struct decoding {
    const struct block_log *log;
    const uint8_t *in;
    struct chunk_context context;
    uint32_t first_tick;
    int64_t end_time; /* of the whole log */
};

static inline bool start_block(const struct decoding *decoding, uint64_t stack, uint64_t length,
                               uint64_t samples, uint64_t place, struct block *block)
{
    uint64_t heap = place & ((1 << HEAP_BITS) - 1);
    uint64_t domain = place >> HEAP_BITS;
    if (stack >= decoding->log->stack_count || length >= BLOCK_LENGTH_LIMIT || samples > INT64_MAX)
        return false;
    if (domain > UINT16_MAX || (heap == HEAP_NATIVE && !decoding->log->has_native))
        return false;
    block->samples = (int64_t)samples;
    block->length = (int64_t)length;
    block->node = log_node_of(decoding->log, stack);
    block->domain = domain;
    block->heap = heap;
    block->promoted = NO_TICK;
    block->promoted_at = 0;
    block->collected = NO_TICK;
    block->collected_at = decoding->end_time;
    return true;
}

static inline bool take_allocation(struct decoding *decoding, uint64_t rest, uint32_t tick,
                                   struct block *block)
{
    struct chunk_context *context = &decoding->context;
    context->stack += unzigzag(varint_take(&decoding->in));
    uint64_t length = rest >> 1;
    uint64_t flags = rest & 1 ? varint_take(&decoding->in) : 0;
    uint64_t samples = 1;
    if (flags & HAS_SAMPLES)
        samples = varint_take(&decoding->in);
    if (flags & HAS_PLACE)
        context->place = varint_take(&decoding->in);
    if (flags & HAS_NUMBER)
        context->next_number += unzigzag(varint_take(&decoding->in));
    block->number = context->next_number++;
    block->allocated = tick;
    block->allocated_at = context->time;
    return start_block(decoding, context->stack, length, samples, context->place, block);
}

static inline bool take_older(struct decoding *decoding, uint64_t flags, struct block *block)
{
    uint64_t stack = varint_take(&decoding->in);
    uint64_t length = varint_take(&decoding->in);
    uint64_t samples = varint_take(&decoding->in);
    uint64_t place = varint_take(&decoding->in);
    uint64_t ticks_ago = varint_take(&decoding->in);
    uint64_t age = varint_take(&decoding->in);
    if (!start_block(decoding, stack, length, samples, place, block))
        return false;
    if (ticks_ago == 0 || ticks_ago > decoding->first_tick ||
        age > (uint64_t)decoding->context.time)
        return false;
    block->number = 0;
    block->allocated = decoding->first_tick - ticks_ago;
    block->allocated_at = decoding->context.time - (int64_t)age;
    if (!(flags & WAS_PROMOTED))
        return true;

    uint64_t ticks_young = varint_take(&decoding->in);
    uint64_t time_young = varint_take(&decoding->in);
    if (ticks_young == 0 || ticks_young >= ticks_ago || time_young > age)
        return false;
    block->promoted = block->allocated + ticks_young;
    block->promoted_at = block->allocated_at + (int64_t)time_young;
    return true;
}

static bool decode(struct chunk *chunk, const struct block_log *log, size_t index, int64_t until)
{
    const struct chunk_entry entry = log->chunks.items[index];
    struct decoding decoding = {
        .log = log,
        .in = chunk->coder.bytes.items,
        .context.time = log_time_before(log, index),
        .first_tick = chunk->first_tick,
        .end_time = log_time_before(log, log->chunks.count),
    };
    const uint8_t *end = decoding.in + chunk->coder.bytes.count;
    struct block *blocks = chunk->blocks.items;
    struct chunk_event *event = chunk->events.items;
    uint32_t block_count = 0;
    uint32_t first_pause = entry.end_tick - decoding.first_tick; /* they fill from the far end */

    for (uint32_t tick = decoding.first_tick; tick < entry.end_tick; tick++) {
        if (decoding.in >= end)
            return false;
        uint64_t code = varint_take(&decoding.in);
        uint64_t step = code & TIME_PASSES ? varint_take(&decoding.in) : 0;
        if (step > (uint64_t)(until - decoding.context.time))
            break;
        decoding.context.time += (int64_t)step;
        unsigned kind = code & KIND_MASK;
        uint64_t rest = code >> REST_SHIFT;

        if (kind == BLOCK_ALLOCATED) {
            if (!take_allocation(&decoding, rest, tick, &blocks[block_count]))
                return false;
            *event++ = (struct chunk_event){block_count++, kind};
            continue;
        }

        uint32_t block;
        if (kind == CODE_OLDER && rest == IS_PAUSE) {
            block = --first_pause;
            blocks[block] = (struct block){.promoted = NO_TICK, .collected = NO_TICK};
            kind = BLOCK_COLLECTED;
        } else if (kind == CODE_OLDER) {
            block = block_count++;
            if (!take_older(&decoding, rest, &blocks[block]))
                return false;
            kind = rest & IS_PROMOTION ? BLOCK_PROMOTED : BLOCK_COLLECTED;
        } else {
            decoding.context.block += unzigzag(rest);
            block = decoding.context.block;
            if (block >= block_count)
                return false;
        }
        if (!block_befall(&blocks[block], kind, tick, decoding.context.time))
            return false;
        *event++ = (struct chunk_event){block, kind};
    }
    chunk->blocks.count = block_count;
    chunk->events.count = event - chunk->events.items;
    bool is_whole = chunk->events.count == entry.end_tick - decoding.first_tick;
    if (until < entry.last_time)
        return !is_whole;
    return is_whole && decoding.in == end && decoding.context.time == entry.last_time;
}

bool chunk_load_until(struct chunk *chunk, const struct block_log *log, size_t index, int64_t time,
                      struct error *err)
{
    assert(index < log->chunks.count && time >= log_time_before(log, index));
    const struct chunk_entry *entry = &log->chunks.items[index];
    int64_t until = time < entry->last_time ? time : entry->last_time;
    chunk->first_tick = log_first_tick(log, index);
    size_t count = entry->end_tick - chunk->first_tick;
    chunk->events.count = 0;
    chunk->blocks.count = 0;
    if (!array_reserve(&chunk->events, count) || !array_reserve(&chunk->blocks, count))
        return error_memory(err);

    if (!blob_load(&chunk->coder, log->store, entry->blob, count * EVENT_SIZE_LIMIT, err))
        return false;
    if (chunk->coder.blob.count < count / EVENTS_PER_BYTE || !decode(chunk, log, index, until))
        return blob_damaged(log->store, err, "chunk %zu of the events is unsound", index);
    return true;
}

bool chunk_load(struct chunk *chunk, const struct block_log *log, size_t index, struct error *err)
{
    return chunk_load_until(chunk, log, index, INT64_MAX, err);
}

void chunk_free(struct chunk *chunk)
{
    array_free(&chunk->events);
    array_free(&chunk->blocks);
    blob_coder_free(&chunk->coder);
}
