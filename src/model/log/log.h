/* The log of a trace: every allocation, promotion and collection of a sampled block, in order of
 * time. Each is one tick. A log can be far larger than memory, so only its index is kept there, and
 * the rest is blobs in a store. There are three kinds.
 *
 * A chunk holds a few thousand consecutive events. It can be read by itself, since it repeats what
 * was known of each older block that it mentions.
 *
 * What becomes of a chunk's blocks after its end is not known when it is written. These fates are
 * written later, in blobs of their own. With them, every block of a chunk has its whole history:
 *
 *     chunk 0   tick 0: A is allocated   1: B is allocated   2: B is collected
 *     chunk 1   tick 3: C is allocated   4: A, of tick 0, is collected
 *     fates of chunk 0                   the block of tick 0 is collected at tick 4
 *
 * A stretch is a run of chunks, and its blob has what they add up to for each stack. A question
 * about a moment reads the stretches before it, and only the few chunks that are left.
 *
 * A recording also has pauses: ticks at which no block changes, and its counters were read.
 *
 * No blob ever changes. When a trace grows, its writer adds blobs and makes a new index, and the
 * old index still gives the old answers. */
#ifndef MODEL_LOG_LOG_H
#define MODEL_LOG_LOG_H

#include "base/blobs.h"
#include "model/blocks.h"

#define CHUNK_EVENT_LIMIT 65536

/* A chunk's blob is padded to have a byte for this many events, so that a small file cannot take
 * long to read. */
#define EVENTS_PER_BYTE 16

/* How many of a trace's sampled blocks are external. A cache without it has stale block sums. */
#define PROPERTY_EXTERNAL_BLOCKS "external_events"

struct chunk_entry {
    uint32_t blob;
    uint32_t end_tick;  /* one past its last */
    int64_t last_time;  /* in microseconds */
    uint32_t last_fate; /* the tick by which all its blocks were collected, or NO_TICK */
    /* The blocks that were allocated in it have numbers from the first to before the second. */
    uint32_t first_number, end_number;
};

struct fates_entry {
    uint32_t blob;
    uint32_t chunk;
};

/* Some chunks are in no stretch. */
struct stretch_entry {
    uint32_t blob;
    uint32_t first_chunk, end_chunk; /* the second is one past its last */
};

/* The samples and the shares of blocks that each kind of event has had. They are unsigned, so that
 * they may wrap until they are checked. */
struct amounts {
    struct {
        uint64_t samples, parts; /* see SOURCE_LIVE_BLOCKS */
    } of[BLOCK_COLLECTED + 1];
    uint64_t native_allocated, native_freed; /* the samples of native blocks are only in these */
};

struct block_log {
    struct blob_store *store;
    ARRAY(struct chunk_entry) chunks;
    ARRAY(struct fates_entry) fates; /* by chunk */
    ARRAY(struct stretch_entry) stretches;
    /* The nodes of a tree move as it grows, so blobs have stack numbers, which stay. While this is
     * empty, a block's `node` is its stack number. */
    ARRAY(uint32_t) node_of_stack;
    size_t stack_count;
    bool has_native; /* it may have native blocks, and its stretches have their sums */
    /* It is from an older cache, whose stretches count external blocks as if they had a header. */
    bool has_stale_block_sums;

    /* The rest is for profile_finish(), and is not in a log that comes from a cache. */
    ARRAY(struct amounts) totals; /* before each chunk */
    struct amounts final;
    uint64_t lifetimes;                   /* the sum of SOURCE_SAMPLE_LIFETIMES */
    double magnitudes[SOURCE_COUNT];      /* see metric_check_magnitude() */
    uint32_t peak_tick, native_peak_tick; /* of the live samples */
};

/* Releases the store. NULL is ignored. */
void log_free(struct block_log *log);

/* Whether an index from a file is one that can be relied on. */
bool log_is_sound(const struct block_log *log);

static inline uint32_t log_first_tick(const struct block_log *log, size_t chunk)
{
    return chunk ? log->chunks.items[chunk - 1].end_tick : 0;
}

static inline uint32_t log_tick_count(const struct block_log *log)
{
    return log_first_tick(log, log->chunks.count);
}

/* The time of the tick before a chunk; 0 before the first. */
static inline int64_t log_time_before(const struct block_log *log, size_t chunk)
{
    return chunk ? log->chunks.items[chunk - 1].last_time : 0;
}

static inline uint32_t log_node_of(const struct block_log *log, uint32_t stack)
{
    return log->node_of_stack.items ? log->node_of_stack.items[stack] : stack;
}

/* The chunk that has a tick: the first for -1, and their count for a tick past the last. */
size_t log_chunk_of(const struct block_log *log, int64_t tick);

/* The first tick at which SOURCE_LIVE_SAMPLES or SOURCE_NATIVE_LIVE is highest. */
uint32_t log_peak_tick(const struct block_log *log, enum metric_source source);

/* `parts` is the block's weight in SOURCE_LIVE_BLOCKS. */
static inline void amounts_add(struct amounts *amounts, enum block_event event,
                               const struct block *block, int64_t parts)
{
    if (block->heap != HEAP_NATIVE) {
        amounts->of[event].samples += block->samples;
        amounts->of[event].parts += parts;
    } else if (event == BLOCK_ALLOCATED) {
        amounts->native_allocated += block->samples;
    } else if (event == BLOCK_COLLECTED) {
        amounts->native_freed += block->samples;
    }
}

/* The raw sum of a source other than the lifetimes. */
int64_t amounts_sum(const struct amounts *amounts, enum metric_source source);

#endif
