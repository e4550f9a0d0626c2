/* A hash table from an address to a number, neither of which is 0. Its memory does not come from
 * malloc. A zeroed table is empty. */
#ifndef AGENT_TABLE_H
#define AGENT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct address_table {
    struct address_slot *slots;
    size_t count, capacity; /* the capacity is 0 or a power of two */
};

/* 0 if the address is not there. */
uint64_t address_table_get(const struct address_table *table, uintptr_t address);

/* Starts to fetch the place of an address, for a look-up that will come soon. */
void address_table_prefetch(const struct address_table *table, uintptr_t address);

/* Adds or replaces. False when memory runs out. */
bool address_table_put(struct address_table *table, uintptr_t address, uint64_t number);

/* Removes an address, and gives its number or 0. */
uint64_t address_table_take(struct address_table *table, uintptr_t address);
void address_table_clear(struct address_table *table);

#endif
