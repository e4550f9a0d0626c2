/* The clock by which growth is judged: the work that the program has done.
 *
 * Seconds are a poor clock. A service that is loaded for 5 s and then left alone for 60 s has
 * leaked all the time that it had anything to do. So the run is cut into steps of equal work, and
 * work is measured by what is allocated and soon dropped. */
#ifndef ANALYSIS_LEAKS_CLOCK_H
#define ANALYSIS_LEAKS_CLOCK_H

#include "query/selection.h"

#define LEAST_POINTS 6 /* fewer cannot tell a leak from a step */
#define MOST_POINTS 512

/* A point is a moment between two steps. The first is the start of the stretch, the last its end.
 */
struct clock {
    size_t count;
    int64_t ticks[MOST_POINTS]; /* they never fall; -1 is before the first tick */
    double times[MOST_POINTS];
    /* Whether the lines that did the work before a point still do a fair part of it afterwards. It
     * is false at the start of a new phase, and where the profile does not say. */
    bool work_goes_on[MOST_POINTS];
};

/* The selection groups by line, under --user-code. Its patterns play no part: the whole program's
 * work counts. For a trace `first` may be -1; snapshots must be at least two. */
bool clock_make(struct clock *clock, const struct selection *selection, int64_t first, int64_t last,
                struct error *err);

/* The same for the heap snapshots from one tick to another, of which there must be one. The work is
 * the process's CPU time. */
bool clock_of_heap_snapshots(struct clock *clock, const struct profile *profile, int64_t first,
                             int64_t last, struct error *err);

/* How many of some rising ticks lie before one. It runs for every block, so it has no branch that
 * depends on the ticks. */
static inline size_t ticks_before(const int64_t *ticks, size_t count, int64_t tick)
{
    if (count == 0)
        return 0;
    size_t low = 0;
    while (count > 1) {
        size_t half = count / 2;
        low += ticks[low + half - 1] < tick ? half : 0;
        count -= half;
    }
    return ticks[low] < tick ? low + 1 : low;
}

/* The first point at or after a tick; the count if there is none. */
size_t clock_point_after(const struct clock *clock, int64_t tick);

/* The point after which what is freed counts as freed at shutdown. */
static inline size_t clock_shutdown(const struct clock *clock)
{
    return (clock->count - 1) * 9 / 10;
}

#endif
