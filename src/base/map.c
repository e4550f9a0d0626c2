/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

#include <string.h>

#include "base/array.h"
#include "base/byte_order.h"

uint64_t hash_bytes(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t hash = size;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_number(hash ^ from_little_endian_64(word)) + 1;
    }
    for (word = 0; size; size--)
        word = word << 8 | bytes[size - 1];
    return hash_number(hash_number(hash ^ word));
}

/* The key's slot, or the empty one where it belongs. */
static struct map_slot *find_slot(const struct map *map, uint64_t key)
{
    for (size_t i = hash_number(key);; i++) {
        struct map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (slot->key == key || !slot->stored)
            return slot;
    }
}

static bool grow(struct map *map)
{
    struct map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    larger.slots = array_new(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].stored)
            *find_slot(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

bool map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 2 && !grow(map))
        return false;
    struct map_slot *slot = find_slot(map, key);
    map->count += !slot->stored;
    *slot = (struct map_slot){key, value + 1};
    return true;
}

void map_remove(struct map *map, uint64_t key)
{
    if (map_get(map, key) == MAP_NONE)
        return;
    size_t mask = map->capacity - 1;
    size_t gap = find_slot(map, key) - map->slots;
    /* Each later key of the run moves into the gap, if a search for it would pass there. */
    for (size_t i = (gap + 1) & mask; map->slots[i].stored; i = (i + 1) & mask) {
        if (((i - hash_number(map->slots[i].key)) & mask) >= ((i - gap) & mask)) {
            map->slots[gap] = map->slots[i];
            gap = i;
        }
    }
    map->slots[gap] = (struct map_slot){0};
    map->count--;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
