/* The lines that were decoded lately, by their text. A trace says the same few thousand things over
 * and over, mostly in the same order. */
#ifndef READ_MAME_LINE_CACHE_H
#define READ_MAME_LINE_CACHE_H

#include "read/mame/cpu.h"

#define CACHED_COUNT (1 << 15)
#define CACHED_HASH_BITS 17
#define CACHED_TEXT_SIZE 59
#define CACHED_LINE_SIZE (CACHED_TEXT_SIZE + 2) /* with CR and LF */

/* An instruction's line from its address on, and what that means. */
struct cached_line {
    uint64_t address;
    struct operation operation;
    struct cached_line *next; /* of the line that followed it last; may be NULL */
    uint32_t site;
    uint8_t size; /* 0 if the text is not kept: it has to fill a chunk, and to fit */
    char text[CACHED_TEXT_SIZE];
};

/* A zeroed table is empty. */
struct line_cache {
    struct cached_line all[CACHED_COUNT]; /* in order of arrival; the oldest makes way */
    uint16_t by_hash[1 << CACHED_HASH_BITS];
    uint16_t newest;
};

/* NULL if the text is not known. */
struct cached_line *mame_line_cache_find(struct line_cache *cache, struct substring text);

/* Whether the text is the start of a longer one that is known. It looks at them all. */
bool mame_line_cache_has_longer(const struct line_cache *cache, struct substring text);

/* An entry for this text, for the caller to fill. */
struct cached_line *mame_line_cache_add(struct line_cache *cache, struct substring text);

/* The first chunk holds the address, or most of it. */
static inline size_t line_hash(const char *text)
{
    return chunk_at(text) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHED_HASH_BITS);
}

/* The size of the line at `text`, with its end, if it is the cached one; otherwise 0. */
static inline size_t matching_line_size(const struct cached_line *cached, const char *text)
{
    if (!cached || !cached->size)
        return 0;
    size_t size = cached->size, last = size - CHUNK_SIZE;
    uint64_t difference = chunk_at(cached->text + last) ^ chunk_at(text + last);
    for (size_t at = 0; at < last; at += CHUNK_SIZE)
        difference |= chunk_at(cached->text + at) ^ chunk_at(text + at);
    if (difference)
        return 0;
    if (text[size] == '\n')
        return size + 1;
    return text[size] == '\r' && text[size + 1] == '\n' ? size + 2 : 0;
}

/* If the line at `text` is known, returns its size and moves `*cached` on to it. Otherwise returns
 * 0, and `*cached` means nothing. There must be CACHED_LINE_SIZE bytes to read. */
static inline size_t line_cache_follow(struct line_cache *cache, struct cached_line **cached,
                                       const char *text)
{
    struct cached_line *next = (*cached)->next;
    size_t size = matching_line_size(next, text);
    if (!size) {
        next = (*cached)->next = &cache->all[cache->by_hash[line_hash(text)]];
        size = matching_line_size(next, text);
    }
    *cached = next;
    return size;
}

#endif
