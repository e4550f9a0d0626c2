/* A curve's floor, and the stretch of it that is being tried. For the files behind shape.c. */
#ifndef ANALYSIS_LEAKS_STRETCH_H
#define ANALYSIS_LEAKS_STRETCH_H

#include <math.h>

#include "analysis/leaks/shape.h"

#define MOST_OF 0.75

struct trough {
    size_t point;
    double fall; /* from the peak before it */
};

struct stretch {
    const struct curve *curve;
    double floor[MOST_POINTS];
    size_t last;

    size_t start;
    size_t end; /* the floor is trusted up to here: what follows may be about to fall */
    size_t borders[4];
    double rises[3], rates[3]; /* of the floor in each third */
    double steady;             /* their sum, in which one large step counts for little */
    struct trough troughs[MOST_POINTS];
    size_t trough_count;
};

static inline double rise_between(const struct stretch *s, size_t from, size_t to)
{
    return s->floor[to] - s->floor[from];
}

/* The standard error of an amount that was sampled. */
static inline double chance(const struct stretch *s, double amount)
{
    return s->curve->is_sampled ? sqrt(amount) : 0;
}

static inline double share_of_run(const struct stretch *s, size_t from, size_t to)
{
    return (double)(to - from) / (double)s->last;
}

/* ---- troughs.c ---- */

/* Lists the troughs from a point to the last, of the falls that are larger than `least_fall`. */
void troughs_find(struct stretch *s, size_t from, double least_fall);

/* Where the floor stops being evidence. A curve that falls again and again, and is not overdue,
 * will fall once more. */
size_t troughs_trusted_end(const struct stretch *s);

/* Whether the stretch rises by more than its troughs would explain. */
bool troughs_are_outgrown(const struct stretch *s);

/* Whether the stretch only repeats a rise that was given back: a tooth that has yet to fall. */
bool troughs_show_tooth(const struct stretch *s);

/* ---- steady.c and batches.c: each is false if the curve does not grow in that way ---- */

/* The longest stretch is wanted, but one without start-up data if there is such. */
bool steady_find(struct stretch *s, struct rise *rise);

/* Three or more, of which the next is not overdue. */
bool batches_find(const struct stretch *s, struct rise *rise);

#endif
