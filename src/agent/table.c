#include "agent/table.h"

#include <errno.h>
#include <sys/mman.h>

#define FIRST_CAPACITY 256

struct address_slot {
    uintptr_t address;
    uint64_t number;
};

static size_t home_of(const struct address_table *table, uintptr_t address)
{
    return (address * UINT64_C(0x9E3779B97F4A7C15) >> 32) & (table->capacity - 1);
}

/* The place that has the address, or else the empty one that would get it. */
static size_t find(const struct address_table *table, uintptr_t address)
{
    size_t place = home_of(table, address);
    while (table->slots[place].address && table->slots[place].address != address)
        place = (place + 1) & (table->capacity - 1);
    return place;
}

uint64_t address_table_get(const struct address_table *table, uintptr_t address)
{
    return table->count ? table->slots[find(table, address)].number : 0;
}

void address_table_prefetch(const struct address_table *table, uintptr_t address)
{
    if (table->count)
        __builtin_prefetch(&table->slots[home_of(table, address)]);
}

static bool grow(struct address_table *table)
{
    struct address_table larger = {
        .count = table->count,
        .capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY,
    };
    int saved_errno = errno;
    larger.slots = mmap(NULL, larger.capacity * sizeof *larger.slots, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    if (larger.slots == MAP_FAILED)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].address)
            larger.slots[find(&larger, table->slots[i].address)] = table->slots[i];
    address_table_clear(table);
    *table = larger;
    return true;
}

bool address_table_put(struct address_table *table, uintptr_t address, uint64_t number)
{
    if (4 * table->count >= 3 * table->capacity && !grow(table))
        return false;
    struct address_slot *slot = &table->slots[find(table, address)];
    if (!slot->address)
        table->count++;
    *slot = (struct address_slot){address, number};
    return true;
}

uint64_t address_table_take(struct address_table *table, uintptr_t address)
{
    if (table->count == 0)
        return 0;
    size_t hole = find(table, address);
    uint64_t number = table->slots[hole].number;
    if (!number)
        return 0;

    /* A later entry moves into the hole if its search would pass there. */
    size_t mask = table->capacity - 1;
    for (size_t next = (hole + 1) & mask; table->slots[next].address; next = (next + 1) & mask) {
        size_t from_home = (next - home_of(table, table->slots[next].address)) & mask;
        if (from_home < ((next - hole) & mask))
            continue;
        table->slots[hole] = table->slots[next];
        hole = next;
    }
    table->slots[hole] = (struct address_slot){0};
    table->count--;
    return number;
}

void address_table_clear(struct address_table *table)
{
    if (table->slots)
        munmap(table->slots, table->capacity * sizeof *table->slots);
    *table = (struct address_table){0};
}
