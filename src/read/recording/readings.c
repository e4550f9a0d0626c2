#include "read/recording/readings.h"

#define AXIS_STEPS 500
#define NOTABLE_RISE 50 /* a resident size is kept if it is a record by one part in so many */

static const struct {
    enum reading_value value;
    enum counter_role role;
    const char *name, *unit; /* of one that has no role */
} counters[] = {
    {READING_RESIDENT_BYTES, .role = COUNTER_RESIDENT_SIZE},
    {READING_PEAK_BYTES, .role = COUNTER_RESIDENT_PEAK},
    {READING_FILE_BYTES, .role = COUNTER_RESIDENT_FILES},
    {READING_HEAP_BYTES, .role = COUNTER_HEAP_SIZE},
    {READING_RESERVE_BYTES, .role = COUNTER_HEAP_RESERVE},
    {READING_MAJOR_COLLECTIONS, .role = COUNTER_MAJOR_CYCLES},
    {READING_MINOR_COLLECTIONS, COUNTER_PLAIN, "minor-collections", "collections"},
    {READING_COMPACTIONS, COUNTER_PLAIN, "compactions", "compactions"},
    {READING_GC_MICROSECONDS, COUNTER_PLAIN, "gc-time", "microseconds"},
};

/* ---- Keeping ---- */

static bool keep_latest(struct readings *readings, struct log_writer *writer, struct error *err)
{
    struct reading *reading = &readings->latest;
    reading->tick = readings->kept.count;
    if (writer && !log_write_pause(writer, reading->time, &reading->tick, err))
        return false;
    if (!array_push(&readings->kept, *reading))
        return error_memory(err);
    if (reading->values[READING_RESIDENT_BYTES] > readings->highest)
        readings->highest = reading->values[READING_RESIDENT_BYTES];
    readings->has_unkept = false;
    return true;
}

static bool is_worth_keeping(const struct readings *readings, const struct reading *reading)
{
    if (readings->kept.count == 0)
        return true;
    int64_t rise = reading->values[READING_RESIDENT_BYTES] - readings->highest;
    if (rise > readings->highest / NOTABLE_RISE)
        return true;
    int64_t wait = reading->time - readings->kept.items[readings->kept.count - 1].time;
    return wait > reading->time / AXIS_STEPS;
}

bool readings_add(struct readings *readings, struct reading reading, struct log_writer *writer,
                  struct error *err)
{
    /* The kernel's counts are approximate, so its peak can fall a little. */
    int64_t *peak = &reading.values[READING_PEAK_BYTES];
    if (*peak < readings->latest.values[READING_PEAK_BYTES])
        *peak = readings->latest.values[READING_PEAK_BYTES];
    if (*peak < reading.values[READING_RESIDENT_BYTES])
        *peak = reading.values[READING_RESIDENT_BYTES];

    readings->latest = reading;
    readings->has_unkept = true;
    if (!is_worth_keeping(readings, &reading))
        return true;
    return keep_latest(readings, writer, err);
}

bool readings_close(struct readings *readings, int64_t time, struct log_writer *writer,
                    struct error *err)
{
    if (readings->kept.count == 0)
        return true;
    if (!readings->has_unkept && readings->latest.time == time)
        return true;
    readings->latest.time = time;
    return keep_latest(readings, writer, err);
}

bool readings_mark(struct readings *readings, int64_t time, struct log_writer *writer,
                   struct error *err)
{
    /* The recorder writes a reading just before, which may have been kept as it is. */
    bool is_kept = false;
    if (readings->kept.count > 0 && !readings->has_unkept) {
        const struct reading *last = &readings->kept.items[readings->kept.count - 1];
        is_kept = !last->is_marked && last->time == time;
    }
    readings->latest.time = time;
    if (!is_kept && !keep_latest(readings, writer, err))
        return false;
    readings->kept.items[readings->kept.count - 1].is_marked = true;
    return true;
}

/* ---- The profile ---- */

static bool add_counters(size_t count, struct profile *profile, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        struct counter counter = {counters[i].name, counters[i].unit, counters[i].role, {0}};
        if (counter.role != COUNTER_PLAIN) {
            counter.name = counter_roles[counter.role].name;
            counter.unit = counter_roles[counter.role].unit;
        }
        if (!array_push(&profile->counters, counter))
            return error_memory(err);
    }
    return true;
}

static bool add_snapshot(struct profile *profile, uint32_t tick, const struct reading *reading,
                         struct error *err)
{
    if (!array_push(&profile->snapshots, (struct axis_point){.tick = tick}))
        return error_memory(err);
    for (size_t i = 0; i < profile->counters.count; i++)
        if (!array_push(&profile->counters.items[i].values, reading->values[counters[i].value]))
            return error_memory(err);
    return true;
}

bool readings_fill_profile(const struct readings *readings, unsigned parts, uint32_t peak,
                           struct profile *profile, struct error *err)
{
    if (readings->kept.count == 0)
        return true;
    size_t counter_count =
        parts & RECORDS_FROM_OUTSIDE ? READING_HEAP_BYTES + 1 : READING_HEAP_BYTES;
    if (parts & RECORDS_COLLECTOR)
        counter_count = COUNT_OF(counters);
    if (!add_counters(counter_count, profile, err))
        return false;

    const struct reading *first = readings->kept.items;
    const struct reading *last = first + readings->kept.count - 1;
    int64_t step = last->time / AXIS_STEPS + 1;
    bool has_highest = false;
    for (const struct reading *reading = first; reading <= last; reading++) {
        /* The size follows the allocations, so the peak takes that of the reading after it. */
        bool passes_peak = peak < reading->tick && (reading == first || peak > reading[-1].tick);
        if (passes_peak && !add_snapshot(profile, peak, reading, err))
            return false;

        bool is_highest =
            !has_highest && reading->values[READING_RESIDENT_BYTES] == readings->highest;
        has_highest |= is_highest;
        bool is_end = reading == first || reading == last;
        bool is_wanted = is_end || is_highest || reading->is_marked || reading->tick == peak ||
                         reading->time / step != reading[-1].time / step;
        if (is_wanted && !add_snapshot(profile, reading->tick, reading, err))
            return false;
    }
    if (peak != NO_TICK && peak > last->tick)
        return add_snapshot(profile, peak, last, err);
    return true;
}
