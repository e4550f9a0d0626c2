#include "analysis/leaks/cycles.h"

bool cycles_are_counted(const struct profile *profile)
{
    return profile->traits.watches_process &&
           profile_counter_in_role(profile, COUNTER_MAJOR_CYCLES);
}

void cycles_add_readings(struct readings *readings, const struct profile *profile,
                         const struct clock *clock, int64_t cycles)
{
    const struct counter *counter = profile_counter_in_role(profile, COUNTER_MAJOR_CYCLES);
    const int64_t *counts = counter->values.items;
    const struct axis_point *snapshots = profile->snapshots.items;
    size_t count = counter->values.count;
    size_t given = readings->count;
    size_t start = 0; /* the first snapshot at or after the point */
    size_t end = 0;   /* the first by which the cycles had ended */
    size_t first_point = given ? clock_point_after(clock, readings->items[given - 1].end + 1) : 1;
    for (size_t point = first_point; point < clock->count; point++) {
        while (start < count && snapshots[start].tick < clock->ticks[point])
            start++;
        while (start < count && end < count &&
               (end <= start || (double)counts[end] < (double)counts[start] + (double)cycles))
            end++;
        if (start == count || end == count || snapshots[end].tick > readings->last_tick)
            return;

        struct reading reading = {point, clock->ticks[point], snapshots[end].tick};
        if (readings->count > given && reading.end == readings->items[readings->count - 1].end)
            readings->count--;
        readings->items[readings->count++] = reading;
    }
}

static void start_readings(struct collections *collections, const struct clock *clock)
{
    *collections = (struct collections){
        .all.last_tick = clock->ticks[clock->count - 1],
        .before_shutdown.last_tick = clock->ticks[clock_shutdown(clock)],
    };
}

void cycles_read_finalisers(struct collections *collections, const struct profile *profile,
                            const struct clock *clock)
{
    start_readings(collections, clock);
    if (!cycles_are_counted(profile))
        return;
    cycles_add_readings(&collections->all, profile, clock, CYCLES_TO_FINALISE);
    cycles_add_readings(&collections->before_shutdown, profile, clock, CYCLES_TO_FINALISE);
}

void cycles_read_every_point(struct collections *collections, const struct clock *clock)
{
    start_readings(collections, clock);
    for (size_t point = 1; point < clock->count; point++) {
        struct reading reading = {point, clock->ticks[point], clock->ticks[point]};
        collections->all.items[collections->all.count++] = reading;
        if (point <= clock_shutdown(clock))
            collections->before_shutdown.items[collections->before_shutdown.count++] = reading;
    }
}
