/* The blocks that are live, by a key that mostly rises by small steps.
 *
 * Most blocks die young, so the latest are in a ring, where the low bits of the key are the place.
 * Only one that is still live when its place is wanted again moves to a hash table. */
#ifndef READ_LIVE_BLOCKS_H
#define READ_LIVE_BLOCKS_H

#include "base/map.h"
#include "model/log/writer.h"

#define RING_SIZE 1024

struct ring_place {
    uint64_t key;
    bool is_used;
    struct live_block live;
};

/* It is empty when zeroed. */
struct live_blocks {
    struct ring_place ring[RING_SIZE];
    struct map places; /* from a key to its index in `older` */
    ARRAY(struct live_block) older;
    ARRAY(uint32_t) unused; /* indexes in `older` */
};

/* Each gives a block that lasts until the next one is added. The first is NULL when memory runs
 * out, and the second for a key that is not there. */
struct live_block *live_add(struct live_blocks *blocks, uint64_t key);
struct live_block *live_find(struct live_blocks *blocks, uint64_t key);

/* The older blocks do not fit in the processor's cache. For a key that will soon be wanted, the
 * first of these fetches its slot, and the second, some time later, its block. */
__attribute__((always_inline)) static inline void
live_prefetch_slot(const struct live_blocks *blocks, uint64_t key)
{
    map_prefetch(&blocks->places, key);
}

__attribute__((always_inline)) static inline void
live_prefetch_block(const struct live_blocks *blocks, uint64_t key)
{
    uint32_t index = map_get(&blocks->places, key);
    if (index == MAP_NONE)
        return;
    __builtin_prefetch(&blocks->older.items[index]);
    __builtin_prefetch(&blocks->older.items[index].latest);
}

/* The key must be there. */
void live_remove(struct live_blocks *blocks, uint64_t key);
void live_free(struct live_blocks *blocks);

#endif
