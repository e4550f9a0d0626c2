/* Matches promotions and collections with their allocations, and orders the events. */
#include "read/memtrace/ledger.h"

/* Adds a tick, no earlier than tick `after` (or NO_TICK): one domain may report on a block of
 * another, and after a clock step their times need not agree. */
static inline bool add_tick(struct ledger *ledger, int64_t time, uint32_t after, uint32_t *tick,
                            struct error *err)
{
    struct profile *profile = ledger->profile;
    size_t count = profile->ticks.count;
    if (count == NO_TICK)
        return error_set(err, "the trace has more than the limit of 4,294,967,295 events");
    double seconds = (double)time / 1e6;
    if (count > 0 && seconds < profile->ticks.items[count - 1])
        ledger->shuffled = true;
    if (ledger->shuffled && after != NO_TICK && seconds < profile->ticks.items[after])
        seconds = profile->ticks.items[after];
    *tick = count;
    if (!array_push(&profile->ticks, seconds))
        return error_memory(err);
    return true;
}

static size_t run_length(const struct ledger *ledger)
{
    return ledger->profile->blocks.count - ledger->run_start;
}

static bool start_run(struct ledger *ledger, uint64_t id)
{
    const struct profile *profile = ledger->profile;
    for (; ledger->run_start < profile->blocks.count; ledger->run_start++, ledger->run_id++)
        if (profile->blocks.items[ledger->run_start].collected == NO_TICK &&
            !map_put(&ledger->older, ledger->run_id, ledger->run_start))
            return false;
    ledger->run_id = id;
    return true;
}

struct block *ledger_allocate(struct ledger *ledger, uint64_t id, int64_t time, struct error *err)
{
    struct profile *profile = ledger->profile;
    if ((id - ledger->run_id != run_length(ledger) && !start_run(ledger, id)) ||
        !array_reserve(&profile->blocks, 1)) {
        error_memory(err);
        return NULL;
    }
    struct block *block = &profile->blocks.items[profile->blocks.count++];
    *block = (struct block){.promoted = NO_TICK, .collected = NO_TICK};
    return add_tick(ledger, time, NO_TICK, &block->allocated, err) ? block : NULL;
}

struct block *ledger_find(const struct ledger *ledger, uint64_t id)
{
    size_t number = id - ledger->run_id < run_length(ledger)
                        ? ledger->run_start + (id - ledger->run_id)
                        : map_get(&ledger->older, id);
    if (number == MAP_NONE)
        return NULL;
    struct block *block = &ledger->profile->blocks.items[number];
    return block->collected == NO_TICK ? block : NULL;
}

bool ledger_promote(struct ledger *ledger, struct block *block, int64_t time, struct error *err)
{
    ledger->promotions++;
    return add_tick(ledger, time, block->allocated, &block->promoted, err);
}

bool ledger_collect(struct ledger *ledger, struct block *block, int64_t time, struct error *err)
{
    ledger->collections++;
    uint32_t latest = block->promoted != NO_TICK ? block->promoted : block->allocated;
    return add_tick(ledger, time, latest, &block->collected, err);
}

struct dated_tick {
    double time;
    uint32_t tick;
};

static int compare_dated(const void *first, const void *second)
{
    const struct dated_tick *a = first, *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->tick > b->tick) - (a->tick < b->tick);
}

static void renumber(uint32_t *tick, const uint32_t *moved)
{
    if (*tick != NO_TICK)
        *tick = moved[*tick];
}

/* `dated` and `moved` are room for one item a tick. */
static void sort_ticks(struct profile *profile, struct dated_tick *dated, uint32_t *moved)
{
    for (size_t i = 0; i < profile->ticks.count; i++)
        dated[i] = (struct dated_tick){profile->ticks.items[i], i};
    qsort(dated, profile->ticks.count, sizeof *dated, compare_dated);
    for (size_t i = 0; i < profile->ticks.count; i++) {
        profile->ticks.items[i] = dated[i].time;
        moved[dated[i].tick] = i;
    }
    for (size_t i = 0; i < profile->blocks.count; i++) {
        struct block *block = &profile->blocks.items[i];
        renumber(&block->allocated, moved);
        renumber(&block->promoted, moved);
        renumber(&block->collected, moved);
    }
}

bool ledger_finish(struct ledger *ledger, struct error *err)
{
    if (!ledger->shuffled)
        return true;
    size_t count = ledger->profile->ticks.count;
    struct dated_tick *dated = array_new(count, sizeof *dated);
    uint32_t *moved = array_new(count, sizeof *moved);
    bool ok = dated && moved;
    if (ok)
        sort_ticks(ledger->profile, dated, moved);
    free(dated);
    free(moved);
    if (!ok)
        return error_memory(err);
    return true;
}

void ledger_free(struct ledger *ledger)
{
    map_free(&ledger->older);
}
