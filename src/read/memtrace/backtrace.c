/* Decodes codewords into frames. */
#include "read/memtrace/backtrace.h"

/* The low two bits of a codeword; the others are a slot. */
enum codeword_tag {
    TAG_HIT,
    TAG_HIT_AND_ONE, /* and one predicted slot */
    TAG_HIT_AND_RUN, /* and as many as the next byte says */
    TAG_MISS,        /* the slot's new code follows */
};

struct codeword {
    unsigned slot;
    unsigned predicted; /* how many slots follow it */
};

/* Also updates the cache. `last` is the slot that came before. */
static struct codeword read_codeword(struct backtraces *backtraces,
                                     const struct locations *locations, struct cursor *cursor,
                                     unsigned last)
{
    unsigned bits = cursor_unsigned(cursor, 2);
    enum codeword_tag tag = bits & 3;
    struct codeword word = {.slot = bits >> 2, .predicted = tag == TAG_HIT_AND_ONE};
    backtraces->next[last] = word.slot;
    if (tag == TAG_HIT_AND_RUN) {
        word.predicted = cursor_unsigned(cursor, 1);
    } else if (tag == TAG_MISS) {
        uint64_t code = cursor_unsigned(cursor, 8);
        backtraces->codes[word.slot] = code;
        backtraces->frames[word.slot] = locations_frame(locations, code) + 1;
    }
    return word;
}

/* Stores the frames of a codeword, and returns the last slot that it stands for. */
static unsigned expand(const struct backtraces *backtraces, struct codeword word, uint32_t *frames)
{
    unsigned slot = word.slot;
    frames[0] = backtraces->frames[slot] - 1;
    for (unsigned i = 1; i <= word.predicted; i++) {
        slot = backtraces->next[slot];
        frames[i] = backtraces->frames[slot] - 1;
    }
    return slot;
}

bool backtraces_read(struct backtraces *backtraces, const struct locations *locations,
                     struct cursor *cursor, uint64_t prefix, size_t count,
                     struct event_batch *batch, struct error *err)
{
    /* After the writer has cut a backtrace short, a prefix can reach beyond it. The backtrace then
     * stays as it is, and the codewords matter only to the cache. */
    bool joins = prefix <= backtraces->depth;
    uint32_t kept = joins ? prefix : backtraces->depth, added = 0;
    struct cursor rest = *cursor; /* a copy can stay in registers */
    for (unsigned last = 0; count > 0 && !rest.overrun; count--) {
        struct codeword word = read_codeword(backtraces, locations, &rest, last);
        if (!array_reserve(&batch->frames, added + word.predicted + 1))
            return error_memory(err);
        last = expand(backtraces, word, &batch->frames.items[batch->frames.count + added]);
        added += joins ? word.predicted + 1 : 0;
        if (kept + added > TREE_DEPTH_LIMIT)
            return error_set(err, "a stack is past the limit of 1,000,000 frames");
    }
    *cursor = rest;
    if (cursor->overrun)
        return true;
    backtraces->depth = kept + added;
    batch->frames.count += added;
    if (!array_push(&batch->steps, (struct stack_step){kept, added, .domain = backtraces->domain}))
        return error_memory(err);
    return true;
}

bool backtraces_check(const struct backtraces *backtraces, const struct cache_check *check)
{
    return check->slot == NO_CHECK ||
           (check->slot < CACHE_SLOTS && backtraces->codes[check->slot] == check->code &&
            backtraces->next[check->slot] == check->next);
}
