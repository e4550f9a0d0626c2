/* Readings for a recording, which counts the collector's cycles and knows when free was called. */
#ifndef ANALYSIS_LEAKS_CYCLES_H
#define ANALYSIS_LEAKS_CYCLES_H

#include "analysis/leaks/collections.h"

/* Whatever is garbage at some moment has been found dead once two more cycles have ended: the one
 * that was under way, and a whole one. OCaml 5 then runs its finaliser during a third. */
#define CYCLES_TO_JUDGE 2
#define CYCLES_TO_FINALISE 3

bool cycles_are_counted(const struct profile *profile);

/* Appends a reading for each point of the clock after which so many cycles ended by the readings'
 * last tick. Of the points in one cycle, only the last gets one. A point before the end of a
 * reading that is there gets none, since that would read the same collection twice. */
void cycles_add_readings(struct readings *readings, const struct profile *profile,
                         const struct clock *clock, int64_t cycles);

/* For memory that a finaliser frees. */
void cycles_read_finalisers(struct collections *collections, const struct profile *profile,
                            const struct clock *clock);

/* For memory that the program frees, and that is never garbage: each point is a reading. */
void cycles_read_every_point(struct collections *collections, const struct clock *clock);

#endif
