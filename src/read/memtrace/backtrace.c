/* Decodes backtraces straight into the stack tree, starting from the node of the shared prefix. */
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

/* The new part of a stack is a run of consecutive nodes, so most children directly follow their
 * parent. Only the others go through the tree's hash table. */
static uint32_t find_child(struct tree *tree, uint32_t parent, uint32_t frame, struct error *err)
{
    if (parent + 1 == tree->nodes.count)
        return tree_append(tree, parent, frame, err);
    const struct node *following = &tree->nodes.items[parent + 1];
    if (following->parent == parent && following->frame == frame)
        return parent + 1;
    return tree_child(tree, parent, frame, err);
}

static uint32_t innermost_node(const struct backtraces *backtraces)
{
    size_t depth = backtraces->nodes.count;
    return depth ? backtraces->nodes.items[depth - 1] : ROOT_NODE;
}

/* Adds a codeword's codes to the inner end of the backtrace. A code without a frame repeats the
 * node before it. */
static bool extend(struct backtraces *backtraces, struct tree *tree, struct codeword word,
                   struct error *err)
{
    if (backtraces->nodes.count + word.predicted >= TREE_DEPTH_LIMIT)
        return error_set(err, "a stack has more than the limit of 1,000,000 frames");
    if (!array_reserve(&backtraces->nodes, word.predicted + 1))
        return error_memory(err);
    uint32_t node = innermost_node(backtraces);
    for (unsigned i = 0, slot = word.slot; i <= word.predicted; i++) {
        uint32_t frame = backtraces->frames[slot] - 1;
        if (frame != NO_FRAME && (node = find_child(tree, node, frame, err)) == NO_NODE)
            return false;
        backtraces->nodes.items[backtraces->nodes.count++] = node;
        slot = backtraces->next[slot];
    }
    return true;
}

static unsigned last_slot(const struct backtraces *backtraces, struct codeword word)
{
    unsigned slot = word.slot;
    for (unsigned i = 0; i < word.predicted; i++)
        slot = backtraces->next[slot];
    return slot;
}

uint32_t backtraces_read(struct backtraces *backtraces, const struct locations *locations,
                         struct cursor *cursor, uint64_t prefix, size_t count, struct error *err)
{
    /* After the writer has cut a backtrace short, a prefix can reach beyond it. The backtrace then
     * stays as it is, and the codewords matter only to the cache. */
    bool joins = prefix <= backtraces->nodes.count;
    if (joins)
        backtraces->nodes.count = prefix;
    for (unsigned last = 0; count > 0; count--) {
        struct codeword word = read_codeword(backtraces, locations, cursor, last);
        if (cursor->overrun)
            break;
        if (joins && !extend(backtraces, &locations->profile->trees[0], word, err))
            return NO_NODE;
        last = last_slot(backtraces, word);
    }
    return innermost_node(backtraces);
}

bool backtraces_check(const struct backtraces *backtraces, const struct cache_check *check)
{
    return check->slot == NO_CHECK ||
           (check->slot < CACHE_SLOTS && backtraces->codes[check->slot] == check->code &&
            backtraces->next[check->slot] == check->next);
}

void backtraces_free(struct backtraces *backtraces)
{
    array_free(&backtraces->nodes);
}
