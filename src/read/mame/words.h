/* Pieces of a trace's text, which are not NUL-terminated. */
#ifndef READ_MAME_WORDS_H
#define READ_MAME_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define WORD_SIZE sizeof(uint64_t)

struct slice {
    const char *text;
    size_t size;
};

/* So many bytes at once, for comparing and hashing. */
static inline uint64_t word_at(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline char lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

/* The value of a hexadecimal digit of either case, or 16. */
static inline unsigned digit_value(char c)
{
    unsigned decimal = (unsigned char)c - '0', letter = ((unsigned char)c | ' ') - 'a';
    return decimal < 10 ? decimal : letter < 6 ? letter + 10 : 16;
}

/* What follows the first `count` bytes, which must be there. */
static inline struct slice slice_after(struct slice slice, size_t count)
{
    return (struct slice){slice.text + count, slice.size - count};
}

/* Without blanks at either end. */
struct slice slice_trim(struct slice slice);

/* Each of these takes something from the front of `rest`. */

/* The next blank-delimited word; empty at the end. */
struct slice slice_take_word(struct slice *rest);

/* `start`, which is in lower case, if it is there in either case. */
bool slice_take(struct slice *rest, const char *start);

/* Digits, whose value is kept modulo 2^64. Returns how many there were. */
size_t slice_take_number(struct slice *rest, unsigned radix, uint64_t *value);

/* Whether a word, in either case, is one of a list such as "jsr bsr". */
bool slice_among(struct slice word, const char *list);

/* Whether the text holds `part`, which is in lower case, in either case. */
bool slice_contains(struct slice slice, const char *part);

#endif
