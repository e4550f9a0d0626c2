/* Backtraces. Each is a prefix of the one before it, then codewords that name slots of a cache of
 * location codes; a slot also predicts the one that follows it. */
#ifndef READ_MEMTRACE_BACKTRACE_H
#define READ_MEMTRACE_BACKTRACE_H

#include "read/memtrace/locations.h"
#include "read/memtrace/packet.h"

#define CACHE_SLOTS 16384

/* The state of one domain. It starts out zeroed. */
struct backtraces {
    ARRAY(uint32_t) nodes; /* for each code of the latest backtrace, the stack down to it */
    uint16_t next[CACHE_SLOTS];
    uint32_t frames[CACHE_SLOTS]; /* of each code, plus 1: NO_FRAME is 0 */
    uint64_t codes[CACHE_SLOTS];
};

/* Reads `count` codewords, and adds the backtrace to the profile's tree. Returns its node, which
 * means nothing if the cursor overran, or NO_NODE on failure. */
uint32_t backtraces_read(struct backtraces *backtraces, const struct locations *locations,
                         struct cursor *cursor, uint64_t prefix, size_t count, struct error *err);

/* Whether our cache agrees with the writer's. */
bool backtraces_check(const struct backtraces *backtraces, const struct cache_check *check);

void backtraces_free(struct backtraces *backtraces);

#endif
