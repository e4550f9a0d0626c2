/* A hash table from any 64-bit key to a 32-bit value. A zeroed map is empty. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAP_NONE UINT32_MAX /* no value: it cannot be stored */

struct map_slot {
    uint64_t key;
    uint32_t stored; /* the value plus 1, so that a zeroed slot is empty */
};

struct map {
    struct map_slot *slots;
    size_t count, capacity; /* the capacity is 0 or a power of two */
};

static inline uint64_t hash_number(uint64_t key)
{
    key = (key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return key ^ key >> 29;
}

/* The same on every machine and in every release: the keys of rows contain it. */
uint64_t hash_bytes(const void *data, size_t size);

/* The key's value, or MAP_NONE. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    if (!map->capacity)
        return MAP_NONE;
    for (size_t i = hash_number(key);; i++) {
        const struct map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (slot->key == key || !slot->stored)
            return slot->stored - 1;
    }
}

/* Starts to fetch the key's slot, for a look-up that will come soon. */
__attribute__((always_inline)) static inline void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->capacity)
        __builtin_prefetch(&map->slots[hash_number(key) & (map->capacity - 1)]);
}

/* Adds or replaces. False when memory runs out. */
bool map_put(struct map *map, uint64_t key, uint32_t value);
void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

#endif
