#include "model/instants.h"

#include <assert.h>

#include "base/in_order.h"
#include "model/log/chunk.h"

/* ---- Ticks in memory ---- */

static int64_t find_listed_tick(const struct profile *profile, double time)
{
    size_t low = 0;
    size_t high = profile->ticks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (profile->ticks.items[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return (int64_t)low - 1;
}

static double listed_time(const struct profile *profile, int64_t tick)
{
    return tick < 0 ? 0 : profile->ticks.items[tick];
}

/* ---- Ticks in a log ---- */

/* The instants that are found in one chunk. */
struct visit {
    size_t chunk;
    size_t first, end;
};

struct search {
    const struct block_log *log;
    struct instant *instants;
    bool by_time;
    ARRAY(struct visit) visits;
    struct chunk chunks[IN_ORDER_SLOTS];
};

/* The first chunk that has a later tick, or their count. */
static size_t chunk_after(const struct search *search, const struct instant *instant)
{
    const struct block_log *log = search->log;
    if (!search->by_time)
        return log_chunk_of(log, instant->tick + 1);
    size_t low = 0;
    size_t high = log->chunks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (seconds_of(log->chunks.items[middle].last_time) <= instant->time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The instant of the tick before a chunk. */
static struct instant instant_before(const struct block_log *log, size_t chunk)
{
    struct instant instant = {
        .tick = (int64_t)log_first_tick(log, chunk) - 1,
        .time = seconds_of(log_time_before(log, chunk)),
    };
    if (log->totals.count)
        instant.totals = log->totals.items[chunk];
    return instant;
}

/* How many of a chunk's events happened by a time. */
static size_t count_events_by(const struct chunk *chunk, double time)
{
    size_t low = 0;
    size_t high = chunk->events.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (seconds_of(chunk_time(chunk, middle)) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A time, in microseconds, after which the visit needs none of its chunk's events. */
static int64_t latest_wanted(const struct search *search, struct visit visit)
{
    double time = search->instants[visit.end - 1].time;
    if (!search->by_time || !(time >= 0))
        return INT64_MAX;
    return (int64_t)(time * 1e6) + 3; /* rounding loses less than that */
}

static bool search_chunk(void *context, size_t piece, size_t slot, struct error *err)
{
    struct search *search = context;
    const struct block_log *log = search->log;
    struct visit visit = search->visits.items[piece];
    struct chunk *chunk = &search->chunks[slot];
    if (!chunk_load_until(chunk, log, visit.chunk, latest_wanted(search, visit), err))
        return false;

    struct instant reached = instant_before(log, visit.chunk);
    size_t added = 0;
    for (size_t i = visit.first; i < visit.end; i++) {
        struct instant *instant = &search->instants[i];
        size_t count = search->by_time ? count_events_by(chunk, instant->time)
                                       : (size_t)(instant->tick + 1 - chunk->first_tick);
        for (; log->totals.count && added < count; added++) {
            struct chunk_event event = chunk->events.items[added];
            const struct block *block = &chunk->blocks.items[event.block];
            amounts_add(&reached.totals, event.kind, block,
                        block_weight(block, SOURCE_LIVE_BLOCKS));
        }
        if (count > 0) {
            reached.tick = (int64_t)(chunk->first_tick + count - 1);
            reached.time = seconds_of(chunk_time(chunk, count - 1));
        }
        *instant = reached;
    }
    return true;
}

/* Settles the instants that the index alone can. False when memory runs out. */
static bool list_visits(struct search *search, size_t count)
{
    const struct block_log *log = search->log;
    for (size_t i = 0; i < count; i++) {
        struct instant *instant = &search->instants[i];
        size_t chunk = chunk_after(search, instant);
        bool is_at_border = !search->by_time && instant->tick + 1 == log_first_tick(log, chunk);
        if (chunk == log->chunks.count || is_at_border) {
            *instant = instant_before(log, chunk);
            continue;
        }
        size_t listed = search->visits.count;
        if (listed > 0 && search->visits.items[listed - 1].chunk == chunk)
            search->visits.items[listed - 1].end = i + 1;
        else if (!array_push(&search->visits, (struct visit){chunk, i, i + 1}))
            return false;
    }
    return true;
}

static bool search_log(const struct block_log *log, struct instant *instants, size_t count,
                       bool by_time, struct error *err)
{
    struct search search = {.log = log, .instants = instants, .by_time = by_time};
    bool ok = list_visits(&search, count) || error_memory(err);
    if (ok) {
        struct in_order work = {search.visits.count, search_chunk, NULL, &search};
        ok = in_order_run(&work, err);
    }
    for (size_t i = 0; i < IN_ORDER_SLOTS; i++)
        chunk_free(&search.chunks[i]);
    array_free(&search.visits);
    return ok;
}

/* ---- Either ---- */

bool instants_find_times(const struct profile *profile, struct instant *instants, size_t count,
                         struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        assert(instants[i].tick >= (i ? instants[i - 1].tick : -1));
        assert(instants[i].tick < (int64_t)profile_tick_count(profile));
    }
    if (profile->log)
        return search_log(profile->log, instants, count, false, err);
    for (size_t i = 0; i < count; i++)
        instants[i].time = listed_time(profile, instants[i].tick);
    return true;
}

bool instants_find_ticks(const struct profile *profile, struct instant *instants, size_t count,
                         struct error *err)
{
    if (profile->log)
        return search_log(profile->log, instants, count, true, err);
    for (size_t i = 0; i < count; i++) {
        instants[i].tick = find_listed_tick(profile, instants[i].time);
        instants[i].time = listed_time(profile, instants[i].tick);
    }
    return true;
}

bool profile_time_at(const struct profile *profile, int64_t tick, double *time, struct error *err)
{
    struct instant instant = {.tick = tick};
    if (!instants_find_times(profile, &instant, 1, err))
        return false;
    *time = instant.time;
    return true;
}

bool profile_tick_at(const struct profile *profile, double time, int64_t *tick, struct error *err)
{
    struct instant instant = {.time = time};
    if (!instants_find_ticks(profile, &instant, 1, err))
        return false;
    *tick = instant.tick;
    return true;
}

/* ---- A time axis ---- */

/* The axis only rises, so an instant that is not after its last is left out. */
static void add_to_axis(instant_list *axis, struct instant instant)
{
    if (instant.tick < 0)
        return;
    if (axis->count > 0 && instant.tick <= axis->items[axis->count - 1].tick)
        return;
    assert(axis->count < axis->capacity);
    axis->items[axis->count++] = instant;
}

static bool choose_even_steps(const struct profile *profile, struct instant first,
                              struct instant peak, struct instant last, size_t steps,
                              instant_list *axis, struct error *err)
{
    struct instant *even = array_new(steps, sizeof *even);
    if (!even)
        return error_memory(err);
    for (size_t i = 0; i < steps; i++)
        even[i].time = first.time + (last.time - first.time) * (double)(i + 1) / (double)steps;
    if (!instants_find_ticks(profile, even, steps, err)) {
        free(even);
        return false;
    }

    add_to_axis(axis, first);
    for (size_t i = 0; i < steps; i++) {
        struct instant instant = even[i].tick > last.tick || i + 1 == steps ? last : even[i];
        if (peak.tick <= instant.tick)
            add_to_axis(axis, peak);
        add_to_axis(axis, instant);
    }
    free(even);
    return true;
}

bool profile_choose_axis(const struct profile *profile, int64_t first, int64_t last, size_t steps,
                         int64_t peak, instant_list *axis, struct error *err)
{
    assert(axis->count == 0);
    if (!array_reserve(axis, steps + 2)) /* both ends of each step, and the peak */
        return error_memory(err);
    if (last - first <= (int64_t)steps) {
        for (int64_t tick = first; tick <= last; tick++)
            add_to_axis(axis, (struct instant){.tick = tick});
        return instants_find_times(profile, axis->items, axis->count, err);
    }

    if (peak < first || peak > last)
        peak = first;
    struct instant known[] = {{.tick = first}, {.tick = peak}, {.tick = last}};
    if (!instants_find_times(profile, known, COUNT_OF(known), err))
        return false;
    return choose_even_steps(profile, known[0], known[1], known[2], steps, axis, err);
}
