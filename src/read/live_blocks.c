#include "read/live_blocks.h"

#include <assert.h>

/* False when memory runs out. */
static bool move_to_table(struct live_blocks *blocks, const struct ring_place *place)
{
    if (blocks->unused.count == 0) {
        /* Every index has room in `unused`, so that removing a block cannot fail. */
        if (!array_reserve(&blocks->older, 1))
            return false;
        if (!array_reserve(&blocks->unused, blocks->older.count + 1))
            return false;
        blocks->unused.items[blocks->unused.count++] = blocks->older.count++;
    }
    uint32_t index = blocks->unused.items[--blocks->unused.count];
    blocks->older.items[index] = place->live;
    return map_put(&blocks->places, place->key, index);
}

struct live_block *live_add(struct live_blocks *blocks, uint64_t key)
{
    struct ring_place *place = &blocks->ring[key % RING_SIZE];
    if (place->is_used && !move_to_table(blocks, place))
        return NULL;
    place->key = key;
    place->is_used = true;
    return &place->live;
}

struct live_block *live_find(struct live_blocks *blocks, uint64_t key)
{
    struct ring_place *place = &blocks->ring[key % RING_SIZE];
    if (place->is_used && place->key == key)
        return &place->live;
    uint32_t index = map_get(&blocks->places, key);
    return index == MAP_NONE ? NULL : &blocks->older.items[index];
}

void live_remove(struct live_blocks *blocks, uint64_t key)
{
    struct ring_place *place = &blocks->ring[key % RING_SIZE];
    if (place->is_used && place->key == key) {
        place->is_used = false;
        return;
    }
    uint32_t index = map_get(&blocks->places, key);
    assert(index != MAP_NONE && blocks->unused.count < blocks->unused.capacity);
    blocks->unused.items[blocks->unused.count++] = index;
    map_remove(&blocks->places, key);
}

void live_free(struct live_blocks *blocks)
{
    map_free(&blocks->places);
    array_free(&blocks->older);
    array_free(&blocks->unused);
}
