/* Pieces of a trace's text, which are not NUL-terminated. */
#ifndef READ_MAME_SUBSTRING_H
#define READ_MAME_SUBSTRING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CHUNK_SIZE sizeof(uint64_t)

struct substring {
    const char *text;
    size_t size;
};

/* So many bytes at once, for comparing and hashing. */
static inline uint64_t chunk_at(const char *text)
{
    uint64_t chunk;
    memcpy(&chunk, text, sizeof chunk);
    return chunk;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* The value of a hexadecimal digit of either case, or 16. */
static inline unsigned digit_value(char c)
{
    unsigned decimal = (unsigned char)c - '0', letter = ((unsigned char)c | ' ') - 'a';
    return decimal < 10 ? decimal : letter < 6 ? letter + 10 : 16;
}

/* What follows the first `count` bytes, which must be there. */
static inline struct substring substring_after(struct substring piece, size_t count)
{
    return (struct substring){piece.text + count, piece.size - count};
}

/* Without blanks at either end. */
struct substring substring_trim(struct substring piece);

/* Each of these takes something from the front of `rest`. */

/* The next blank-delimited word; empty at the end. */
struct substring substring_take_word(struct substring *rest);

/* `start`, which is in lower case, if it is there in either case. */
bool substring_take(struct substring *rest, const char *start);

/* Digits, whose value is kept modulo 2^64. Returns how many there were. */
size_t substring_take_number(struct substring *rest, unsigned radix, uint64_t *value);

/* Whether a word, in either case, is one of a list such as "jsr bsr". */
bool substring_among(struct substring word, const char *list);

/* Whether the text holds `part`, which is in lower case, in either case. */
bool substring_contains(struct substring piece, const char *part);

#endif
