/* Turns a Spacetime run's snapshots and counts into ticks, counters and metrics. */
#include "read/spacetime/measurements.h"

#define WORD_BYTES 8
#define GC_BLOCK_SIZE 9

/* The runtime divides the heap's sizes by the size of a word once too often. */
#define HEAP_SCALE (WORD_BYTES * WORD_BYTES)

static const struct {
    const char *name, *unit;
    int field, scale;
    enum counter_role role;
} counters[GC_FIGURE_COUNT] = {
    {"heap-bytes", "bytes", 5, HEAP_SCALE, COUNTER_HEAP_SIZE},
    {"top-heap-bytes", "bytes", 8, HEAP_SCALE, COUNTER_PLAIN},
    {"heap-chunks", "chunks", 6, 1, COUNTER_PLAIN},
    {"minor-bytes", "bytes", 0, WORD_BYTES, COUNTER_PLAIN},
    {"promoted-bytes", "bytes", 1, WORD_BYTES, COUNTER_PLAIN},
    {"major-bytes", "bytes", 2, WORD_BYTES, COUNTER_PLAIN},
    {"minor-collections", "collections", 3, 1, COUNTER_PLAIN},
    {"major-collections", "collections", 4, 1, COUNTER_MAJOR_CYCLES},
    {"compactions", "compactions", 7, 1, COUNTER_PLAIN},
    {"scanned-bytes", "bytes", 9, WORD_BYTES, COUNTER_PLAIN},
    {"annotated-bytes", "bytes", 10, WORD_BYTES, COUNTER_PLAIN},
};

static bool read_figures(struct marshal *m, struct snapshot *snapshot, size_t first, size_t end,
                         struct error *err)
{
    for (size_t i = first; i < end; i++)
        if (!marshal_count(m, MARSHAL_COUNT_LIMIT, &snapshot->figures[i], "a GC figure", err))
            return false;
    return true;
}

bool measurements_read_gc(struct marshal *m, struct snapshot *snapshot, struct error *err)
{
    return marshal_block(m, GC_BLOCK_SIZE, "the GC figures", err) &&
           read_figures(m, snapshot, 0, GC_BLOCK_SIZE, err);
}

bool measurements_read_scanned(struct marshal *m, struct snapshot *snapshot, struct error *err)
{
    return read_figures(m, snapshot, GC_BLOCK_SIZE, GC_FIGURE_COUNT, err);
}

bool measurements_add(int64_t *sum, int64_t amount, struct error *err)
{
    if (__builtin_add_overflow(*sum, amount, sum))
        return error_set(err, "the counts add up to more than 64 bits hold");
    return true;
}

bool measurements_combine(struct series *series, size_t first, struct error *err)
{
    struct change *changes = series->changes.items;
    size_t kept = first;
    for (size_t i = first; i < series->changes.count; i++) {
        struct change *last = kept > first ? &changes[kept - 1] : NULL;
        if (!last || last->tick != changes[i].tick || last->node != changes[i].node)
            changes[kept++] = changes[i];
        else if (!measurements_add(&last->delta, changes[i].delta, err))
            return false;
        else if (!last->delta)
            kept--;
    }
    series->changes.count = kept;
    return true;
}

void measurements_drop_unfinished(struct measurements *measurements)
{
    for (size_t i = 0; i < HEAP_MEASURE_COUNT; i++)
        measurements->series[i].changes.count =
            series_count_before(&measurements->series[i], (int64_t)measurements->snapshots.count);
}

static bool install_ticks(const struct measurements *measurements, struct profile *profile,
                          struct error *err)
{
    double latest = 0;
    bool fell = false;
    for (size_t i = 0; i < measurements->snapshots.count; i++) {
        double time = measurements->snapshots.items[i].time;
        fell |= time < latest;
        latest = time < latest ? latest : time;
        if (!array_push(&profile->ticks, latest) ||
            !array_push(&profile->snapshots, (struct axis_point){.tick = i}))
            return error_memory(err);
    }
    return !fell || profile_warn(profile, err,
                                 "the clock goes back between snapshots: such a snapshot is shown "
                                 "at the time of the one before");
}

static bool install_counters(const struct measurements *measurements, struct profile *profile,
                             struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        struct counter empty = {
            .name = counters[i].name, .unit = counters[i].unit, .role = counters[i].role};
        if (!array_push(&profile->counters, empty))
            return error_memory(err);
        struct counter *counter = &profile->counters.items[profile->counters.count - 1];
        for (size_t tick = 0; tick < measurements->snapshots.count; tick++) {
            int64_t figure = measurements->snapshots.items[tick].figures[counters[i].field];
            if (!array_push(&counter->values, figure * counters[i].scale))
                return error_memory(err);
        }
    }
    return true;
}

static bool install_metric(struct measurements *measurements, enum measure measure,
                           struct profile *profile, struct error *err)
{
    static const struct metric metrics[MEASURE_COUNT] = {
        [LIVE_WORDS] = {.role = ROLE_LIVE_BYTES, .kind = METRIC_LEVEL, .scale = WORD_BYTES},
        [LIVE_BLOCKS] = {.role = ROLE_LIVE_BLOCKS, .kind = METRIC_LEVEL},
        [ALLOCATED_WORDS] = {.role = ROLE_ALLOCATED_BYTES,
                             .kind = METRIC_RUNNING_TOTAL,
                             .scale = WORD_BYTES},
        [CALLS] = {.role = ROLE_CALLS, .kind = METRIC_WHOLE_RUN, .tree = CALL_TREE},
        [INDIRECT_CALLS] = {.role = ROLE_INDIRECT_CALLS,
                            .kind = METRIC_WHOLE_RUN,
                            .tree = CALL_TREE},
    };
    struct metric metric = metrics[measure];
    if (metric.tree == CALL_TREE && !measurements->has_calls)
        return true;
    metric.series = measurements->series[measure];
    if (!profile_add_metric(profile, metric, err))
        return false;
    measurements->series[measure] = (struct series){0};
    return true;
}

bool measurements_install(struct measurements *measurements, struct profile *profile,
                          struct error *err)
{
    /* The first metric is the default, and without snapshots only the calls show anything. */
    static const enum measure orders[2][MEASURE_COUNT] = {
        {CALLS, INDIRECT_CALLS, LIVE_WORDS, LIVE_BLOCKS, ALLOCATED_WORDS},
        {LIVE_WORDS, LIVE_BLOCKS, ALLOCATED_WORDS, CALLS, INDIRECT_CALLS},
    };
    bool has_snapshots = measurements->snapshots.count > 0;
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        if (!install_metric(measurements, orders[has_snapshots][i], profile, err))
            return false;
    profile->format = "spacetime";
    profile->time_unit = "cpu-seconds";
    if (!has_snapshots && profile->complete &&
        !profile_warn(profile, err,
                      "there are no snapshots%s: OCAML_SPACETIME_INTERVAL counts CPU time, not "
                      "time on the clock, and the run used less than one interval",
                      measurements->has_calls ? ", only call counts" : ""))
        return false;
    if (!install_ticks(measurements, profile, err))
        return false;
    if (!measurements->has_figures)
        return true;
    return install_counters(measurements, profile, err);
}

void measurements_free(struct measurements *measurements)
{
    array_free(&measurements->snapshots);
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        array_free(&measurements->series[i].changes);
}
