/* The major collections of a trace, and what each of them proves.
 *
 * A trace counts a block as live until a collection finds it dead, which in a large heap can be
 * half the run later. But a collection also vouches for what it leaves: a block that was in the
 * major heap when the collection began, and is still there when it has ended, was in use. So each
 * collection is a reading of the live data, without garbage, at the moment when it began. */
#ifndef ANALYSIS_LEAKS_COLLECTIONS_H
#define ANALYSIS_LEAKS_COLLECTIONS_H

#include "analysis/leaks/clock.h"

struct reading {
    size_t point;    /* the last one of the clock before the horizon */
    int64_t horizon; /* the collection judged what had entered the major heap up to this tick */
    int64_t end;     /* and had freed the dead by this one */
};

/* At most one for a point, and none for the first. */
struct readings {
    struct reading items[MOST_POINTS];
    size_t count;
    /* The last reading is not of a collection that shows in the trace. It is one that must have
     * taken place, to judge by how much the heap took in, and that found nothing sampled dead. */
    bool last_is_presumed;
    int64_t last_tick; /* later deaths do not count */
};

struct collections {
    struct readings all;
    struct readings before_shutdown; /* without those that began in the last tenth of the work */
    bool has_minor;                  /* some block has left the minor heap, dead or promoted */
};

/* Looks at every block of the profile, whatever the filters. */
bool collections_find(struct collections *collections, const struct selection *selection,
                      size_t line_count, const struct clock *clock, struct error *err);

/* When a block entered the major heap; NO_TICK if it never did, as a native one does not. */
static inline uint32_t block_entry(const struct block *block)
{
    return block->heap == HEAP_MAJOR ? block->allocated : block->promoted;
}

#endif
