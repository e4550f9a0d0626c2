/* Matches promotions and collections with their allocations, and orders the events. */
#include "read/memtrace/history.h"

/* Adds a tick, no earlier than tick `after` (or NO_TICK): one domain may report on a block of
 * another, and after a clock step their times need not agree. */
static bool add_tick(struct history *history, int64_t time, uint32_t after, uint32_t *tick,
                     struct error *err)
{
    struct profile *profile = history->profile;
    size_t count = profile->ticks.count;
    if (count == NO_TICK)
        return error_set(err, "the trace has more than the limit of 4,294,967,295 events");
    double seconds = (double)time / 1e6;
    if (count > 0 && seconds < profile->ticks.items[count - 1])
        history->shuffled = true;
    if (history->shuffled && after != NO_TICK && seconds < profile->ticks.items[after])
        seconds = profile->ticks.items[after];
    *tick = count;
    return array_push(&profile->ticks, seconds) || error_memory(err);
}

static size_t run_length(const struct history *history)
{
    return history->profile->blocks.count - history->run_start;
}

static bool start_run(struct history *history, uint64_t id)
{
    const struct profile *profile = history->profile;
    for (; history->run_start < profile->blocks.count; history->run_start++, history->run_id++)
        if (profile->blocks.items[history->run_start].collected == NO_TICK &&
            !map_put(&history->older, history->run_id, history->run_start))
            return false;
    history->run_id = id;
    return true;
}

bool history_allocate(struct history *history, uint64_t id, int64_t time, struct block block,
                      struct error *err)
{
    if (id - history->run_id != run_length(history) && !start_run(history, id))
        return error_memory(err);
    block.promoted = block.collected = NO_TICK;
    return add_tick(history, time, NO_TICK, &block.allocated, err) &&
           (array_push(&history->profile->blocks, block) || error_memory(err));
}

struct block *history_find(const struct history *history, uint64_t id)
{
    size_t number = id - history->run_id < run_length(history)
                        ? history->run_start + (id - history->run_id)
                        : map_get(&history->older, id);
    if (number == MAP_NONE)
        return NULL;
    struct block *block = &history->profile->blocks.items[number];
    return block->collected == NO_TICK ? block : NULL;
}

bool history_promote(struct history *history, struct block *block, int64_t time, struct error *err)
{
    history->promotions++;
    return add_tick(history, time, block->allocated, &block->promoted, err);
}

bool history_collect(struct history *history, struct block *block, int64_t time, struct error *err)
{
    history->collections++;
    uint32_t latest = block->promoted != NO_TICK ? block->promoted : block->allocated;
    return add_tick(history, time, latest, &block->collected, err);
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

bool history_finish(struct history *history, struct error *err)
{
    if (!history->shuffled)
        return true;
    size_t count = history->profile->ticks.count;
    struct dated_tick *dated = array_new(count, sizeof *dated);
    uint32_t *moved = array_new(count, sizeof *moved);
    bool ok = dated && moved;
    if (ok)
        sort_ticks(history->profile, dated, moved);
    free(dated);
    free(moved);
    return ok || error_memory(err);
}

void history_free(struct history *history)
{
    map_free(&history->older);
}
