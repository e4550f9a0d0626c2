/* One chunk of a log, to and from its bytes. docs/cache.md has the format. */
#ifndef MODEL_LOG_CHUNK_H
#define MODEL_LOG_CHUNK_H

#include "model/log/log.h"

/* ---- Reading ---- */

/* A pause is read as the collection of a block without samples, which lies beyond the count of the
 * chunk's blocks. */
struct chunk_event {
    unsigned block : 30; /* an index into the chunk's blocks */
    unsigned kind : 2;   /* enum block_event */
};

/* It starts out zeroed, and reuses its memory for each chunk that is loaded into it. */
struct chunk {
    uint32_t first_tick;
    ARRAY(struct chunk_event) events; /* one for each tick */
    ARRAY(struct block) blocks;       /* those that have an event here, in the order of the first */
    struct blob_coder coder;
};

/* The blocks are as they were at the end of the chunk; fates_apply() tells them the rest. Only
 * those that were allocated in it have their `number`. */
bool chunk_load(struct chunk *chunk, const struct block_log *log, size_t index, struct error *err);

/* Loads only the events up to a time, in microseconds. */
bool chunk_load_until(struct chunk *chunk, const struct block_log *log, size_t index, int64_t time,
                      struct error *err);
void chunk_free(struct chunk *chunk);

/* The time of one of the chunk's events, in microseconds. */
static inline int64_t chunk_time(const struct chunk *chunk, size_t event)
{
    struct chunk_event happened = chunk->events.items[event];
    const struct block *block = &chunk->blocks.items[happened.block];
    if (happened.kind == BLOCK_ALLOCATED)
        return block->allocated_at;
    return happened.kind == BLOCK_PROMOTED ? block->promoted_at : block->collected_at;
}

/* ---- Writing ---- */

/* What the next event of a chunk is coded against. */
struct chunk_context {
    int64_t time;
    uint32_t block;       /* of the latest promotion or collection that named one */
    uint32_t stack;       /* this and the rest: of the latest allocation */
    uint32_t place;       /* its heap and domain */
    uint32_t next_number; /* one more than its own */
};

struct chunk_encoder {
    byte_list bytes;
    uint32_t first_tick;
    uint32_t event_count, block_count;
    struct chunk_context context;
};

/* Empties the encoder, and makes room for so many events. False when memory runs out. */
bool chunk_begin(struct chunk_encoder *encoder, uint32_t first_tick, int64_t time_before,
                 size_t most_events);

/* These two add a block to the chunk, and return its index there. The second is for one that was
 * allocated in an earlier chunk, and does not have the event yet. `node` is a stack number. */
uint32_t chunk_put_allocation(struct chunk_encoder *encoder, const struct block *block);
uint32_t chunk_put_older(struct chunk_encoder *encoder, const struct block *block,
                         enum block_event event, int64_t time);

void chunk_put_pause(struct chunk_encoder *encoder, int64_t time);

/* A further event of a block that is in the chunk. */
void chunk_put_event(struct chunk_encoder *encoder, uint32_t block, enum block_event event,
                     int64_t time);

#endif
