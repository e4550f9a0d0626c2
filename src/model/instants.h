/* From ticks to times and back. A trace has its times in its log, so finding one reads a chunk and
 * can fail. Many at once cost less than one by one. */
#ifndef MODEL_INSTANTS_H
#define MODEL_INSTANTS_H

#include "model/log/log.h"
#include "model/profile.h"

struct instant {
    int64_t tick; /* -1 is before the first, and its time is 0 */
    double time;
    struct amounts totals; /* up to the tick, if the profile's log has its totals */
};

typedef ARRAY(struct instant) instant_list;

/* Gives each instant the time of its tick. The ticks must not fall. */
bool instants_find_times(const struct profile *profile, struct instant *instants, size_t count,
                         struct error *err);

/* Moves each instant to the last tick at or before its time. The times must not fall. */
bool instants_find_ticks(const struct profile *profile, struct instant *instants, size_t count,
                         struct error *err);

/* The same two for a single one. */
bool profile_time_at(const struct profile *profile, int64_t tick, double *time, struct error *err);
bool profile_tick_at(const struct profile *profile, double time, int64_t *tick, struct error *err);

/* Fills an empty list with ticks from `first` to `last`: all of them if they are few, or else those
 * at even steps of time, and `peak` if it lies between. */
bool profile_choose_axis(const struct profile *profile, int64_t first, int64_t last, size_t steps,
                         int64_t peak, instant_list *axis, struct error *err);

#endif
