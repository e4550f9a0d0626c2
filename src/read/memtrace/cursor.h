/* The primitives of a memtrace trace, read within one packet. A read past its end gives zero and
 * is remembered in `overrun`, so that one check for each event is enough. */
#ifndef READ_MEMTRACE_CURSOR_H
#define READ_MEMTRACE_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/byte_order.h"

struct cursor {
    const uint8_t *at, *end;
    bool overrun;
};

static inline bool cursor_at_end(const struct cursor *cursor)
{
    return cursor->at == cursor->end;
}

/* Gives up on the rest of the packet. */
static inline void cursor_abandon(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->overrun = true;
}

/* A little-endian number of 1 to 8 bytes. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
    if ((size_t)(cursor->end - cursor->at) < size) {
        cursor_abandon(cursor);
        return 0;
    }
    uint64_t value = 0;
    memcpy(&value, cursor->at, size);
    cursor->at += size;
    return from_little_endian_64(value);
}

/* One byte, which if it is 253 or more announces a wider number. */
static inline int64_t cursor_vint(struct cursor *cursor)
{
    int64_t first = (int64_t)cursor_unsigned(cursor, 1);
    if (first < 253)
        return first;
    if (first == 253)
        return (int64_t)cursor_unsigned(cursor, 2);
    if (first == 254)
        return (int32_t)cursor_unsigned(cursor, 4);
    return (int64_t)cursor_unsigned(cursor, 8);
}

/* A string that lives as long as the packet. */
static inline const char *cursor_string(struct cursor *cursor)
{
    const char *text = (const char *)cursor->at;
    const uint8_t *nul = memchr(text, 0, (size_t)(cursor->end - cursor->at));
    if (!nul) {
        cursor_abandon(cursor);
        return "";
    }
    cursor->at = nul + 1;
    return text;
}

#endif
