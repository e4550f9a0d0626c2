/* A trace has no event for a collection. But the runtime reports all that one cycle found dead at
 * once, so a burst of deaths in the major heap is the end of a cycle. Its start is not known, only
 * two moments before it: when the youngest of the dead entered the heap, and the burst before. The
 * later of them is the horizon.
 *
 * A cycle that frees no sampled block leaves no mark, and a program that only leaks has just such
 * cycles. The collector is paced by what enters the major heap, so one is presumed when the heap
 * has more than doubled, and garbage has never had to wait nearly that long. */
#include "analysis/leaks/collections.h"

#include <math.h>

/* Other threads may allocate in the middle of a burst. */
#define LEAST_BURST_SLACK 16 /* events */
#define BURST_SLACK 0.003    /* of all events */
#define LEAST_CYCLE 0.1      /* of the heap must enter it between bursts of different cycles */

#define PRESUMED_INTAKE 1.25 /* times the heap */
#define PRESUMED_WAIT 1.5    /* times what garbage last waited */
#define UNSEEN_HEAP 2e6      /* bytes that were there before tracing began */
#define TELLING_DEATHS 10    /* fewer blocks may have missed whole cycles */
#define YOUNG_FOR_A_STRAY 100
#define TELLING_STRAYS 3

struct major_event {
    uint32_t tick;
    uint32_t entry; /* of a block that dies; NO_TICK for one that enters */
    double samples;
    double intake, heap; /* afterwards: all that has entered, and what is still there */
};

struct burst {
    size_t first, last; /* events */
    size_t deaths;
    int64_t horizon;
};

struct search {
    const struct profile *profile;
    const struct clock *clock;
    ARRAY(struct major_event) events;
    ARRAY(struct burst) bursts;
    bool shows_no_cycle_ended;
};

static int by_tick(const void *left, const void *right)
{
    const struct major_event *a = left;
    const struct major_event *b = right;
    return (a->tick > b->tick) - (a->tick < b->tick);
}

static bool list_events(struct search *search, int64_t last_tick)
{
    const struct profile *profile = search->profile;
    for (size_t i = 0; i < profile->blocks.count; i++) {
        const struct block *block = &profile->blocks.items[i];
        uint32_t entry = block_entry(block);
        if (entry > last_tick)
            continue;
        struct major_event event = {
            .tick = entry, .entry = NO_TICK, .samples = (double)block->samples};
        if (!array_push(&search->events, event))
            return false;
        if (block->collected > last_tick)
            continue;
        event.tick = block->collected;
        event.entry = entry;
        if (!array_push(&search->events, event))
            return false;
    }
    if (search->events.count)
        qsort(search->events.items, search->events.count, sizeof *search->events.items, by_tick);

    double intake = 0;
    double heap = 0;
    for (size_t i = 0; i < search->events.count; i++) {
        struct major_event *event = &search->events.items[i];
        if (event->entry == NO_TICK) {
            intake += event->samples;
            heap += event->samples;
        } else {
            heap -= event->samples;
        }
        event->intake = intake;
        event->heap = heap;
    }
    return true;
}

static bool list_bursts(struct search *search, int64_t last_tick)
{
    const struct major_event *events = search->events.items;
    double slack = fmax(LEAST_BURST_SLACK, BURST_SLACK * (double)last_tick);
    struct burst *burst = NULL;
    for (size_t i = 0; i < search->events.count; i++) {
        if (events[i].entry == NO_TICK)
            continue;
        if (burst) {
            uint32_t began = events[burst->first].tick;
            double other_events = (double)(events[i].tick - began) - (double)burst->deaths;
            if (other_events > slack || events[i].entry > began)
                burst = NULL;
        }
        if (!burst) {
            if (!array_push(&search->bursts, (struct burst){.first = i}))
                return false;
            burst = &search->bursts.items[search->bursts.count - 1];
        }
        burst->last = i;
        burst->deaths++;
        if (events[i].entry > burst->horizon)
            burst->horizon = events[i].entry;
    }
    return true;
}

/* A cycle begins after the one before has ended. Bursts close together may be of one cycle, as when
 * several domains report it, so only a burst that lies well before counts. */
static void raise_horizons(struct search *search)
{
    const struct major_event *events = search->events.items;
    struct burst *bursts = search->bursts.items;
    size_t earlier = 0;
    for (size_t i = 1; i < search->bursts.count; i++) {
        if (bursts[i - 1].horizon > bursts[i].horizon)
            bursts[i].horizon = bursts[i - 1].horizon;
        const struct major_event *now = &events[bursts[i].first];
        for (; earlier < i; earlier++) {
            const struct major_event *then = &events[bursts[earlier].last];
            if (now->intake - then->intake < LEAST_CYCLE * then->heap)
                break;
            if (then->tick > bursts[i].horizon)
                bursts[i].horizon = then->tick;
        }
    }
}

/* A minor collection promotes whatever is in use just then, so a line whose blocks nearly all die
 * young leaves a few strays in the major heap. The next cycle frees them. If there are strays and
 * no burst before the shutdown, no cycle has ended: the heap was large before tracing began. */
static bool look_for_strays(struct search *search, const struct selection *selection,
                            size_t line_count)
{
    const struct clock *clock = search->clock;
    int64_t after_start_up = clock->ticks[clock->count / 10];
    int64_t shutdown = clock->ticks[clock_shutdown(clock)];
    if (search->bursts.count &&
        search->events.items[search->bursts.items[0].first].tick <= shutdown)
        return true;
    struct {
        size_t young, promoted;
    } *lines = array_new(line_count, sizeof *lines);
    if (!lines)
        return false;
    for (size_t i = 0; i < search->profile->blocks.count; i++) {
        const struct block *block = &search->profile->blocks.items[i];
        if (block->heap != HEAP_MINOR || block->allocated <= after_start_up ||
            block->allocated > shutdown)
            continue;
        uint32_t line = selection_innermost_group(selection, block->node);
        if (block->promoted == NO_TICK)
            lines[line].young++;
        else
            lines[line].promoted++;
    }
    size_t strays = 0;
    for (size_t line = 0; line < line_count; line++)
        if (lines[line].young >= YOUNG_FOR_A_STRAY * lines[line].promoted)
            strays += lines[line].promoted;
    free(lines);
    search->shows_no_cycle_ended = strays >= TELLING_STRAYS;
    return true;
}

/* The last event at or before a tick; a zeroed one if there is none. */
static struct major_event event_at(const struct search *search, int64_t tick)
{
    size_t low = 0;
    size_t high = search->events.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (search->events.items[middle].tick <= tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? search->events.items[low - 1] : (struct major_event){0};
}

static size_t last_point(const struct readings *readings)
{
    return readings->count ? readings->items[readings->count - 1].point : 0;
}

/* Adds a cycle that must have ended unseen by the time that the heap had taken in `intake`. `wait`
 * is the most that entered the heap while garbage waited for the last telling cycle. */
static void presume_reading(const struct search *search, double intake, double wait,
                            struct readings *readings)
{
    const struct profile *profile = search->profile;
    const struct clock *clock = search->clock;
    double unseen = UNSEEN_HEAP * profile->sample_rate / profile->word_bytes;
    for (size_t point = clock->count - 1; point > last_point(readings); point--) {
        struct major_event then = event_at(search, clock->ticks[point]);
        double needed = fmax(PRESUMED_INTAKE * (then.heap + unseen), PRESUMED_WAIT * wait);
        if (intake - then.intake < needed)
            continue;
        readings->items[readings->count++] =
            (struct reading){point, clock->ticks[point], readings->last_tick};
        readings->last_is_presumed = true;
        return;
    }
}

/* Takes the cycles that began up to a tick. */
static void take_readings(const struct search *search, int64_t until, struct readings *readings)
{
    const struct clock *clock = search->clock;
    const struct major_event *events = search->events.items;
    *readings = (struct readings){.last_tick = clock->ticks[clock->count - 1]};
    double intake = event_at(search, clock->ticks[clock->count - 1]).intake;
    double wait = 0;
    int64_t horizon_before = -1;
    for (size_t i = 0; i < search->bursts.count; i++) {
        const struct burst *burst = &search->bursts.items[i];
        if (burst->horizon > until) {
            readings->last_tick = (int64_t)events[burst->first].tick - 1;
            intake = events[burst->first].intake;
            break;
        }
        int64_t end = events[burst->last].tick;
        if (burst->deaths >= TELLING_DEATHS)
            wait = events[burst->last].intake - event_at(search, horizon_before).intake;
        horizon_before = burst->horizon;

        size_t points_before = clock_point_after(clock, burst->horizon + 1);
        if (points_before < 2)
            continue;
        struct reading reading = {points_before - 1, burst->horizon, end};
        if (reading.point == last_point(readings))
            readings->count--;
        readings->items[readings->count++] = reading;
    }
    if (!search->shows_no_cycle_ended)
        presume_reading(search, intake, wait, readings);
}

bool collections_find(struct collections *collections, const struct selection *selection,
                      size_t line_count, const struct clock *clock, struct error *err)
{
    struct search search = {.profile = selection->profile, .clock = clock};
    int64_t last_tick = clock->ticks[clock->count - 1];
    bool ok = list_events(&search, last_tick);
    if (ok)
        ok = list_bursts(&search, last_tick);
    if (ok)
        ok = look_for_strays(&search, selection, line_count);
    if (ok) {
        raise_horizons(&search);
        take_readings(&search, last_tick, &collections->all);
        take_readings(&search, clock->ticks[clock_shutdown(clock)], &collections->before_shutdown);
    }
    array_free(&search.events);
    array_free(&search.bursts);
    if (!ok)
        return error_memory(err);
    return true;
}
