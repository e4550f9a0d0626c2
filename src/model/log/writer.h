/* Writes a log, one event at a time and in order of time. Its memory follows the number of stacks.
 * The caller keeps the blocks that are live. */
#ifndef MODEL_LOG_WRITER_H
#define MODEL_LOG_WRITER_H

#include "model/log/log.h"

/* A block in one chunk. */
struct mention {
    uint32_t chunk, block;
};

struct live_block {
    struct block block; /* its `node` is a stack number */
    int64_t parts;      /* its weight in SOURCE_LIVE_BLOCKS */
    /* The chunks of its allocation and of its promotion. They are the same until it has been
     * promoted in a later one. */
    struct mention first, latest;
};

struct log_writer;

/* It holds the store, which must be empty. PROFVIEW_CHUNK_EVENTS sets the size of a chunk. NULL on
 * failure. */
struct log_writer *log_writer_new(struct blob_store *store, struct error *err);

/* The same, or in a new scratch store if `destination` is NULL. */
struct log_writer *log_writer_open(struct blob_store *destination, scratch_opener *open_scratch,
                                   struct error *err);
void log_writer_free(struct log_writer *writer);

/* Must come before the first event of a log that will have native blocks. */
void log_allow_native(struct log_writer *writer);

/* Adds a tick at which nothing happens, and gives its number. */
bool log_write_pause(struct log_writer *writer, int64_t time, uint32_t *tick, struct error *err);

/* Adds an event at the next tick, and records it in the block. For an allocation the caller fills
 * in all but the block's ticks and times. After a failure the writer can only be freed. */
bool log_write(struct log_writer *writer, struct live_block *live, enum block_event event,
               int64_t time, struct error *err);

/* A log of the events so far, which later ones do not change. It has no nodes yet. */
struct block_log *log_publish(struct log_writer *writer, struct error *err);

/* Refuses a trace that has this many events already. */
bool log_check_length(uint64_t events, struct error *err);

#endif
