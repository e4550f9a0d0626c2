/* The lines that were decoded lately. */
#include "config.h"

#include "read/mame/memos.h"

static bool can_keep(struct slice text)
{
    return text.size >= WORD_SIZE && text.size <= MEMO_TEXT_SIZE;
}

struct memo *mame_memos_find(struct memos *memos, struct slice text)
{
    if (!can_keep(text))
        return NULL;
    struct memo *memo = &memos->all[memos->by_hash[memo_hash(text.text)]];
    return memo->size == text.size && !memcmp(memo->text, text.text, text.size) ? memo : NULL;
}

bool mame_memos_continue(const struct memos *memos, struct slice text)
{
    for (const struct memo *memo = memos->all; memo < memos->all + MEMO_COUNT; memo++)
        if (memo->size > text.size && !memcmp(memo->text, text.text, text.size))
            return true;
    return false;
}

struct memo *mame_memos_add(struct memos *memos, struct slice text)
{
    if (!can_keep(text)) /* the first memo serves all such texts */
        return &memos->all[0];
    memos->newest = memos->newest % (MEMO_COUNT - 1) + 1;
    memos->by_hash[memo_hash(text.text)] = memos->newest;
    struct memo *memo = &memos->all[memos->newest];
    memo->size = (uint8_t)text.size;
    memcpy(memo->text, text.text, text.size);
    return memo;
}
