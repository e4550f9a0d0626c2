/* The lines that were decoded lately, by their text. A trace says the same few thousand things over
 * and over, mostly in the same order. */
#ifndef READ_MAME_MEMOS_H
#define READ_MAME_MEMOS_H

#include "read/mame/cpu.h"

#define MEMO_COUNT (1 << 15)
#define MEMO_HASH_BITS 17
#define MEMO_TEXT_SIZE 59
#define MEMO_LINE_SIZE (MEMO_TEXT_SIZE + 2) /* with CR and LF */

/* An instruction's line from its address on, and what that means. */
struct memo {
    uint64_t address;
    struct operation operation;
    struct memo *next; /* of the line that followed it last; may be NULL */
    uint32_t site;
    uint8_t size; /* 0 if the text is not kept: it has to fill a word, and to fit */
    char text[MEMO_TEXT_SIZE];
};

/* A zeroed table is empty. */
struct memos {
    struct memo all[MEMO_COUNT]; /* in order of arrival; the oldest makes way */
    uint16_t by_hash[1 << MEMO_HASH_BITS];
    uint16_t newest;
};

/* NULL if the text is not known. */
struct memo *mame_memos_find(struct memos *memos, struct slice text);

/* Whether the text is the start of a longer one that is known. It looks at them all. */
bool mame_memos_continue(const struct memos *memos, struct slice text);

/* A memo of this text, for the caller to fill. */
struct memo *mame_memos_add(struct memos *memos, struct slice text);

/* The first word holds the address, or most of it. */
static inline size_t memo_hash(const char *text)
{
    return word_at(text) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - MEMO_HASH_BITS);
}

/* The size of the line at `text`, with its end, if it is the memo's; otherwise 0. */
static inline size_t memo_line_size(const struct memo *memo, const char *text)
{
    if (!memo || !memo->size)
        return 0;
    size_t size = memo->size, last = size - WORD_SIZE;
    uint64_t difference = word_at(memo->text + last) ^ word_at(text + last);
    for (size_t at = 0; at < last; at += WORD_SIZE)
        difference |= word_at(memo->text + at) ^ word_at(text + at);
    if (difference)
        return 0;
    if (text[size] == '\n')
        return size + 1;
    return text[size] == '\r' && text[size + 1] == '\n' ? size + 2 : 0;
}

/* If the line at `text` is known, returns its size and moves `*memo` on to it. Otherwise returns 0,
 * and `*memo` means nothing. There must be MEMO_LINE_SIZE bytes to read. */
static inline size_t memos_follow(struct memos *memos, struct memo **memo, const char *text)
{
    struct memo *next = (*memo)->next;
    size_t size = memo_line_size(next, text);
    if (!size) {
        next = (*memo)->next = &memos->all[memos->by_hash[memo_hash(text)]];
        size = memo_line_size(next, text);
    }
    *memo = next;
    return size;
}

#endif
