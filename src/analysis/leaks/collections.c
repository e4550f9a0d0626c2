/* A trace has no event for a collection. But the runtime reports all that one cycle found dead at
 * once, so a burst of deaths in the major heap is the end of a cycle. Its start is not known, only
 * two moments before it: when the youngest of the dead entered the heap, and the burst before. The
 * later of them is the horizon.
 *
 * A cycle that frees no sampled block leaves no mark, and a program that only leaks has just such
 * cycles. The collector is paced by what enters the major heap, so one is presumed when the heap
 * has more than doubled, and garbage has never had to wait nearly that long. A recording
 * counts the cycles, so nothing is presumed of it. */
#include "analysis/leaks/collections.h"

#include <math.h>

#include "analysis/leaks/cycles.h"
#include "model/log/scan.h"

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

/* The major heap after a tick, in samples. */
struct level {
    int64_t tick;
    double intake; /* all that has entered */
    double heap;   /* what is still there */
};

struct burst {
    struct level first, last; /* after its first death and its last */
    size_t deaths;
    int64_t horizon;
};

struct search {
    struct profile *profile;
    const struct clock *clock;
    double slack;
    struct level level;               /* so far */
    struct level points[MOST_POINTS]; /* at each point of the clock */
    size_t point_count;               /* of those that have been reached */
    ARRAY(struct burst) bursts;
    bool is_out_of_memory;
    bool shows_no_cycle_ended;
    bool shows_minor_collection;
};

static bool follow_level(void *context, const struct block *block, enum block_event event,
                         uint32_t tick)
{
    struct level *level = context;
    level->tick = tick;
    if (block_entry(block) == tick) {
        level->intake += (double)block->samples;
        level->heap += (double)block->samples;
    } else if (event == BLOCK_COLLECTED && block_entry(block) != NO_TICK) {
        level->heap -= (double)block->samples;
    }
    return true;
}

/* Of a block that entered the major heap at `entry`. False when memory runs out. */
static bool add_death(struct search *search, uint32_t entry)
{
    struct burst *burst = NULL;
    if (search->bursts.count > 0) {
        burst = &search->bursts.items[search->bursts.count - 1];
        int64_t began = burst->first.tick;
        double other_events = (double)(search->level.tick - began) - (double)burst->deaths;
        if (other_events > search->slack || entry > began)
            burst = NULL;
    }
    if (!burst) {
        if (!array_push(&search->bursts, (struct burst){.first = search->level}))
            return false;
        burst = &search->bursts.items[search->bursts.count - 1];
    }
    burst->last = search->level;
    burst->deaths++;
    if (entry > burst->horizon)
        burst->horizon = entry;
    return true;
}

static void note_points(struct search *search)
{
    const struct clock *clock = search->clock;
    while (search->point_count < clock->count &&
           clock->ticks[search->point_count] == search->level.tick)
        search->points[search->point_count++] = search->level;
}

static bool take_event(void *context, const struct block *block, enum block_event event,
                       uint32_t tick)
{
    struct search *search = context;
    follow_level(&search->level, block, event, tick);
    note_points(search);
    search->shows_minor_collection |= block->heap == HEAP_MINOR && event != BLOCK_ALLOCATED;
    if (event != BLOCK_COLLECTED || block_entry(block) == NO_TICK)
        return true;
    search->is_out_of_memory = !add_death(search, block_entry(block));
    return !search->is_out_of_memory;
}

static bool list_bursts(struct search *search, int64_t last_tick, struct error *err)
{
    search->slack = fmax(LEAST_BURST_SLACK, BURST_SLACK * (double)last_tick);
    search->level.tick = -1;
    note_points(search);
    if (!scan_events(search->profile->log, -1, last_tick, take_event, search, err))
        return false;
    if (search->is_out_of_memory)
        return error_memory(err);
    return true;
}

/* A cycle begins after the one before has ended. Bursts close together may be of one cycle, as when
 * several domains report it, so only a burst that lies well before counts. */
static void raise_horizons(struct search *search)
{
    struct burst *bursts = search->bursts.items;
    size_t earlier = 0;
    for (size_t i = 1; i < search->bursts.count; i++) {
        if (bursts[i - 1].horizon > bursts[i].horizon)
            bursts[i].horizon = bursts[i - 1].horizon;
        const struct level *now = &bursts[i].first;
        for (; earlier < i; earlier++) {
            const struct level *then = &bursts[earlier].last;
            if (now->intake - then->intake < LEAST_CYCLE * then->heap)
                break;
            if (then->tick > bursts[i].horizon)
                bursts[i].horizon = then->tick;
        }
    }
}

struct line_ages {
    size_t young, promoted; /* blocks */
};

struct stray_search {
    const struct selection *selection;
    struct line_ages *lines;
};

static bool count_age(void *context, const struct block *block)
{
    const struct stray_search *search = context;
    if (block->heap != HEAP_MINOR)
        return true;
    uint32_t line = selection_innermost_group(search->selection, block->node);
    if (block->promoted == NO_TICK)
        search->lines[line].young++;
    else
        search->lines[line].promoted++;
    return true;
}

/* A minor collection promotes whatever is in use just then, so a line whose blocks nearly all die
 * young leaves a few strays in the major heap. The next cycle frees them. If there are strays and
 * no burst before the shutdown, no cycle has ended: the heap was large before tracing began. */
static bool look_for_strays(struct search *search, const struct selection *selection,
                            size_t line_count, struct error *err)
{
    const struct clock *clock = search->clock;
    int64_t after_start_up = clock->ticks[clock->count / 10];
    int64_t shutdown = clock->ticks[clock_shutdown(clock)];
    if (search->bursts.count && search->bursts.items[0].first.tick <= shutdown)
        return true;
    struct line_ages *lines = array_new(line_count, sizeof *lines);
    if (!lines)
        return error_memory(err);
    struct block_range range = {after_start_up, shutdown, -1};
    struct stray_search counting = {selection, lines};
    if (!scan_blocks(search->profile, range, count_age, &counting, err)) {
        free(lines);
        return false;
    }
    size_t strays = 0;
    for (size_t line = 0; line < line_count; line++)
        if (lines[line].young >= YOUNG_FOR_A_STRAY * lines[line].promoted)
            strays += lines[line].promoted;
    free(lines);
    search->shows_no_cycle_ended = strays >= TELLING_STRAYS;
    return true;
}

/* Goes on from the point before the tick. */
static bool find_level(const struct search *search, int64_t tick, struct level *level,
                       struct error *err)
{
    size_t points_before = clock_point_after(search->clock, tick + 1);
    *level = points_before ? search->points[points_before - 1] : (struct level){.tick = -1};
    return scan_events(search->profile->log, level->tick, tick, follow_level, level, err);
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
        struct level then = search->points[point];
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
static bool take_readings(const struct search *search, int64_t until, struct readings *readings,
                          struct error *err)
{
    const struct clock *clock = search->clock;
    *readings = (struct readings){.last_tick = clock->ticks[clock->count - 1]};
    double intake = search->points[clock->count - 1].intake;
    const struct burst *telling = NULL; /* the last */
    for (size_t i = 0; i < search->bursts.count; i++) {
        const struct burst *burst = &search->bursts.items[i];
        if (burst->horizon > until) {
            readings->last_tick = burst->first.tick - 1;
            intake = burst->first.intake;
            break;
        }
        if (burst->deaths >= TELLING_DEATHS)
            telling = burst;

        size_t points_before = clock_point_after(clock, burst->horizon + 1);
        if (points_before < 2)
            continue;
        struct reading reading = {points_before - 1, burst->horizon, burst->last.tick};
        if (reading.point == last_point(readings))
            readings->count--;
        readings->items[readings->count++] = reading;
    }
    if (cycles_are_counted(search->profile)) {
        cycles_add_readings(readings, search->profile, clock, CYCLES_TO_JUDGE);
        return true;
    }
    if (search->shows_no_cycle_ended)
        return true;

    struct level waiting_since = {0};
    if (telling && telling > search->bursts.items &&
        !find_level(search, telling[-1].horizon, &waiting_since, err))
        return false;
    double wait = telling ? telling->last.intake - waiting_since.intake : 0;
    presume_reading(search, intake, wait, readings);
    return true;
}

static bool find_readings(struct search *search, const struct selection *selection,
                          size_t line_count, struct collections *collections, struct error *err)
{
    const struct clock *clock = search->clock;
    int64_t last_tick = clock->ticks[clock->count - 1];
    if (!list_bursts(search, last_tick, err))
        return false;
    if (!look_for_strays(search, selection, line_count, err))
        return false;
    raise_horizons(search);
    if (!take_readings(search, last_tick, &collections->all, err))
        return false;
    int64_t shutdown = clock->ticks[clock_shutdown(clock)];
    return take_readings(search, shutdown, &collections->before_shutdown, err);
}

bool collections_find(struct collections *collections, const struct selection *selection,
                      size_t line_count, const struct clock *clock, struct error *err)
{
    struct search search = {.profile = selection->profile, .clock = clock};
    bool ok = find_readings(&search, selection, line_count, collections, err);
    collections->has_minor = search.shows_minor_collection;
    array_free(&search.bursts);
    return ok;
}
