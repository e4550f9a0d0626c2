/* The run is first cut into many small cells, each with its work by line. Two corrections follow,
 * both for a run that ends in a long, slow stretch:
 *
 *   - If the slow stretch runs new code, the fast part was start-up and this is the real work. The
 *     start-up is shrunk to a quarter of the clock.
 *   - If it only runs what ran before, the load has stopped. The wait is shrunk to almost nothing.
 *
 * The points are then the cell borders that lie nearest to even steps. */
#include "analysis/leaks/clock.h"

#include <assert.h>
#include <math.h>

#include "answer/heap_snapshots.h"
#include "model/instants.h"
#include "model/log/scan.h"

#define MOST_CELLS 1024
#define TRACE_POINTS 121
#define LINE_BUCKETS 251 /* lines are only compared in bulk, so several may share a bucket */

/* What is kept counts for little: a program that loads its data has not yet done much work. */
#define KEPT_WEIGHT 0.1
#define SHORT_LIFE 0.1      /* of the run */
#define LARGEST_BLOCK 0.003 /* of the events: one big array must not make the clock jump */

#define SLOW_RATE 0.25 /* of the rate before */
#define MOST_WAIT_WORK 0.35
#define WAIT_SHARE 0.02
#define LEAST_WORK_AFTER_START_UP 0.08
#define START_UP_SHARE 0.25
#define LEAST_OVERLAP 0.25

/* Cell i is what happens after border i - 1, up to and including border i. Cell 0 is empty. */
struct cells {
    const struct selection *selection;
    size_t count;
    int64_t borders[MOST_CELLS];
    double times[MOST_CELLS];                 /* of the borders */
    double work[MOST_CELLS];                  /* up to each border */
    double by_line[MOST_CELLS][LINE_BUCKETS]; /* likewise */
};

size_t clock_point_after(const struct clock *clock, int64_t tick)
{
    return ticks_before(clock->ticks, clock->count, tick);
}

/* ---- Filling the cells ---- */

static void space_borders(struct cells *cells, int64_t first, int64_t last)
{
    assert(first < last);
    cells->count = last - first < MOST_CELLS ? (size_t)(last - first) + 1 : MOST_CELLS;
    for (size_t i = 0; i < cells->count; i++)
        cells->borders[i] = first + (last - first) * (int64_t)i / (int64_t)(cells->count - 1);
}

static bool find_times(struct cells *cells, struct error *err)
{
    struct instant *instants = array_new(cells->count, sizeof *instants);
    if (!instants)
        return error_memory(err);
    for (size_t i = 0; i < cells->count; i++)
        instants[i].tick = cells->borders[i];
    bool ok = instants_find_times(cells->selection->profile, instants, cells->count, err);
    for (size_t i = 0; i < cells->count; i++)
        cells->times[i] = instants[i].time;
    free(instants);
    return ok;
}

static void add_work(struct cells *cells, size_t cell, uint32_t node, double work)
{
    cells->by_line[cell][selection_innermost_group(cells->selection, node) % LINE_BUCKETS] += work;
}

struct filling {
    struct cells *cells;
    size_t cell; /* that the births have reached */
    int64_t last;
    double short_life, most_samples;
};

static bool add_block(void *context, const struct block *block)
{
    struct filling *filling = context;
    while (block->allocated > filling->cells->borders[filling->cell])
        filling->cell++;
    bool is_dropped = block->collected <= filling->last;
    bool stayed_young = block->heap == HEAP_MINOR && block->promoted == NO_TICK;
    bool is_work =
        is_dropped && (stayed_young || block->collected - block->allocated < filling->short_life);
    double samples = (double)block->samples;
    if (samples > filling->most_samples)
        samples = filling->most_samples;
    /* A buffer that realloc keeps enlarging would make later calls count for ever more work. */
    if (block->heap == HEAP_NATIVE)
        samples = 1;
    add_work(filling->cells, filling->cell, block->node, is_work ? samples : KEPT_WEIGHT * samples);
    return true;
}

static bool add_blocks(struct cells *cells, struct error *err)
{
    int64_t first = cells->borders[0];
    int64_t last = cells->borders[cells->count - 1];
    struct filling filling = {
        .cells = cells,
        .last = last,
        .short_life = (double)(last - first) * SHORT_LIFE,
        .most_samples = fmax(1, (double)(last - first) * LARGEST_BLOCK),
    };
    struct block_range range = {first, last, -1};
    return scan_blocks(cells->selection->profile, range, add_block, &filling, err);
}

static bool add_allocations(struct cells *cells, struct error *err)
{
    struct profile *profile = cells->selection->profile;
    const struct metric *allocated = profile_metric_in_role(profile, ROLE_ALLOCATED_BYTES);
    if (!allocated || allocated->tree != cells->selection->tree)
        return true;
    if (!profile_need(profile, PART_SERIES, allocated - profile->metrics, err))
        return false;
    const struct series *series = &allocated->series;
    size_t next = series_count_before(series, cells->borders[0] + 1);
    for (size_t cell = 1; cell < cells->count; cell++) {
        size_t end = series_count_before(series, cells->borders[cell] + 1);
        for (; next < end; next++) {
            const struct change *change = &series->changes.items[next];
            add_work(cells, cell, change->node, fmax(0, (double)change->delta));
        }
    }
    return true;
}

/* Turns each cell's own work into running totals. Without any, every cell counts the same. */
static void add_up(struct cells *cells)
{
    for (size_t i = 1; i < cells->count; i++) {
        for (size_t line = 0; line < LINE_BUCKETS; line++) {
            cells->by_line[i][line] += cells->by_line[i - 1][line];
            cells->work[i] += cells->by_line[i][line];
        }
    }
    if (cells->work[cells->count - 1] > 0)
        return;
    for (size_t i = 0; i < cells->count; i++)
        cells->work[i] = (double)i;
}

/* ---- Comparing the work before and after a border ---- */

/* From 0 for different lines to 1 for the same lines in the same proportions. */
static double overlap(const struct cells *cells, size_t border)
{
    size_t last = cells->count - 1;
    double before = cells->work[border];
    double after = cells->work[last] - before;
    if (before <= 0 || after <= 0)
        return 0;
    double shared = 0;
    for (size_t line = 0; line < LINE_BUCKETS; line++) {
        double own_before = cells->by_line[border][line];
        double own_after = cells->by_line[last][line] - own_before;
        shared += fmin(own_before / before, own_after / after);
    }
    return shared;
}

/* The share of the later work that lines did beyond twice their earlier pace. A heartbeat has one
 * pace throughout, so it is not new even when it is all that is left. */
static double novelty(const struct cells *cells, size_t border, double time_ratio)
{
    size_t last = cells->count - 1;
    double new_work = 0;
    for (size_t line = 0; line < LINE_BUCKETS; line++) {
        double before = cells->by_line[border][line];
        double after = cells->by_line[last][line] - before;
        new_work += fmax(0, after - 2 * before * time_ratio);
    }
    return new_work / (cells->work[last] - cells->work[border]);
}

/* ---- The corrections ---- */

/* Sets each border's place on the clock, from 0 to 1. */
static void place_borders(const struct cells *cells, double *places)
{
    size_t last = cells->count - 1;
    for (size_t i = 0; i <= last; i++)
        places[i] = cells->work[i] / cells->work[last];
    double end = cells->times[last];
    double length = end - cells->times[0];
    if (length <= 0)
        return;

    /* The slow stretch starts where the time that is left most exceeds the work that is left. */
    size_t border = 0;
    double time_after = 0;
    double best_lead = 0;
    for (size_t i = 1; i < last; i++) {
        double time_left = (end - cells->times[i]) / length;
        double lead = time_left - 1.5 * (1 - places[i]);
        if (lead > best_lead) {
            best_lead = lead;
            border = i;
            time_after = time_left;
        }
    }
    double work_before = places[border];
    double work_after = 1 - work_before;
    if (work_before <= 0 || work_after <= 0 || time_after >= 1)
        return;

    double time_ratio = time_after / (1 - time_after);
    bool is_new_code =
        work_after >= LEAST_WORK_AFTER_START_UP && novelty(cells, border, time_ratio) > 0.5;
    bool is_slow = work_after / work_before <= SLOW_RATE * time_ratio;
    double new_place = work_before;
    if (is_new_code && time_after >= 0.5)
        new_place = fmin(work_before, START_UP_SHARE);
    else if (!is_new_code && is_slow && work_after <= MOST_WAIT_WORK)
        new_place = fmax(work_before, 1 - WAIT_SHARE);

    for (size_t i = 0; i <= border; i++)
        places[i] *= new_place / work_before;
    for (size_t i = border + 1; i <= last; i++)
        places[i] = 1 - (1 - places[i]) * (1 - new_place) / work_after;
}

/* ---- The points ---- */

static void add_point(struct clock *clock, const struct cells *cells, size_t border)
{
    assert(clock->count < MOST_POINTS);
    clock->ticks[clock->count] = cells->borders[border];
    clock->times[clock->count] = cells->times[border];
    clock->work_goes_on[clock->count] = overlap(cells, border) >= LEAST_OVERLAP;
    clock->count++;
}

/* No border is taken twice, so there may be fewer points than are wanted. */
static void choose_points(struct clock *clock, const struct cells *cells, const double *places,
                          size_t wanted)
{
    size_t last = cells->count - 1;
    clock->count = 0;
    add_point(clock, cells, 0);
    size_t border = 0;
    for (size_t i = 1; i + 1 < wanted; i++) {
        double place = (double)i / (double)(wanted - 1);
        while (border < last && places[border] + places[border + 1] < 2 * place)
            border++;
        if (border < last && cells->borders[border] > clock->ticks[clock->count - 1])
            add_point(clock, cells, border);
    }
    add_point(clock, cells, last);
}

bool clock_make(struct clock *clock, const struct selection *selection, int64_t first, int64_t last,
                struct error *err)
{
    struct cells *cells = array_new(1, sizeof *cells);
    if (!cells)
        return error_memory(err);
    cells->selection = selection;
    space_borders(cells, first, last);

    bool is_trace = selection->profile->traits.has_blocks;
    bool ok = find_times(cells, err);
    if (ok)
        ok = is_trace ? add_blocks(cells, err) : add_allocations(cells, err);
    if (!ok) {
        free(cells);
        return false;
    }
    add_up(cells);

    /* Snapshots are few. Each is kept unless it follows less than half the usual work. */
    size_t wanted = 2 * cells->count < MOST_POINTS ? 2 * cells->count : MOST_POINTS;
    if (is_trace)
        wanted = TRACE_POINTS;
    double places[MOST_CELLS];
    place_borders(cells, places);
    choose_points(clock, cells, places, wanted);
    if (clock->count < LEAST_POINTS) { /* nearly all the work fell between two snapshots */
        for (size_t i = 0; i < cells->count; i++)
            places[i] = (double)i / (double)(cells->count - 1);
        choose_points(clock, cells, places, wanted);
    }
    free(cells);
    return true;
}

/* ---- Heap snapshots ---- */

/* Each even step of work takes the snapshot that is nearest to it. So those of an idle stretch drop
 * out, and so do the many that are taken early in a run. */
bool clock_of_heap_snapshots(struct clock *clock, const struct profile *profile, int64_t first,
                             int64_t last, struct error *err)
{
    heap_snapshot_list list = {0};
    if (!heap_snapshots_list(profile, first, last, &list, err))
        return false;
    assert(list.count > 0);
    const struct heap_snapshot *snapshots = list.items;
    size_t end = list.count - 1;
    size_t steps = end < MOST_POINTS / 2 ? 2 * end : MOST_POINTS - 1;
    if (profile->traits.has_blocks) /* its snapshots grow further apart */
        steps = end < TRACE_POINTS ? end : TRACE_POINTS;
    double work = (double)(snapshots[end].cpu_time - snapshots[0].cpu_time);

    *clock = (struct clock){.count = 0};
    size_t at = 0;
    for (size_t step = 0; step <= steps; step++) {
        double wanted =
            (double)snapshots[0].cpu_time + work * (double)step / (double)(steps ? steps : 1);
        while (at < end &&
               (double)(snapshots[at].cpu_time + snapshots[at + 1].cpu_time) < 2 * wanted)
            at++;
        if (step == steps)
            at = end;
        if (clock->count > 0 && clock->ticks[clock->count - 1] == snapshots[at].tick)
            continue;
        clock->ticks[clock->count] = snapshots[at].tick;
        clock->times[clock->count++] = snapshots[at].time;
    }
    array_free(&list);
    return true;
}
