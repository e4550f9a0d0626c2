/* Backtraces. Each is a prefix of the one before it, then codewords that name slots of a cache of
 * location codes; a slot also predicts the one that follows it. */
#ifndef READ_MEMTRACE_BACKTRACE_H
#define READ_MEMTRACE_BACKTRACE_H

#include "read/memtrace/batch.h"
#include "read/memtrace/locations.h"
#include "read/memtrace/packet.h"

#define CACHE_SLOTS 16384

/* The state of one domain. It starts out zeroed, but for its number. */
struct backtraces {
    uint16_t domain;
    uint32_t depth; /* of the latest backtrace, in codes */
    uint16_t next[CACHE_SLOTS];
    uint32_t frames[CACHE_SLOTS]; /* of each code, plus 1: NO_FRAME is 0 */
    uint64_t codes[CACHE_SLOTS];
};

/* Reads `count` codewords, and unless the cursor overruns, adds a step to the batch. */
bool backtraces_read(struct backtraces *backtraces, const struct locations *locations,
                     struct cursor *cursor, uint64_t prefix, size_t count,
                     struct event_batch *batch, struct error *err);

/* Whether our cache agrees with the writer's. */
bool backtraces_check(const struct backtraces *backtraces, const struct cache_check *check);

#endif
