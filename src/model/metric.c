#include "model/metric.h"

#include <math.h>
#include <string.h>
#include <strings.h>

const struct role_facts metric_roles[ROLE_COUNT] = {
    [ROLE_LIVE_BYTES] = {"live-memory", "live-bytes", "bytes"},
    [ROLE_LIVE_BLOCKS] = {"live-objects", "live-blocks", "blocks"},
    [ROLE_ALLOCATED_BYTES] = {"allocated-memory", "allocated-bytes", "bytes"},
    [ROLE_ALLOCATED_BLOCKS] = {"allocated-objects", "allocated-blocks", "blocks"},
    [ROLE_CALLS] = {"calls", "calls", "calls"},
    [ROLE_INDIRECT_CALLS] = {"indirect-calls", "indirect-calls", "calls"},
    [ROLE_CPU_SAMPLES] = {"cpu-samples", "samples", "samples"},
    [ROLE_CALL_TIME] = {"call-time", "time", "microseconds"},
    [ROLE_NATIVE_BYTES] = {"native-memory", "native-bytes", "bytes"},
    [ROLE_NATIVE_ALLOCATED_BYTES] = {"native-allocated-memory", "native-allocated-bytes", "bytes"},
    [ROLE_NATIVE_FINALISED_BYTES] = {"native-finalised-memory", "native-finalised-bytes", "bytes"},
    [ROLE_HELD_BYTES] = {"held-memory", "held-bytes", "bytes"},
    [ROLE_HELD_BLOCKS] = {"held-objects", "held-blocks", "blocks"},
    [ROLE_HELD_ELEMENTS] = {"held-elements", "held-elements", "elements"},
    [ROLE_HELD_SAMPLES] = {"held-sampled-memory", "held-sampled-bytes", "bytes"},
};

const struct role_facts counter_roles[COUNTER_ROLE_COUNT] = {
    [COUNTER_HEAP_SIZE] = {"heap-size", "heap-bytes", "bytes"},
    [COUNTER_HEAP_RESERVE] = {"heap-reserve", "heap-reserve-bytes", "bytes"},
    [COUNTER_RESIDENT_SIZE] = {"resident-size", "rss-bytes", "bytes"},
    [COUNTER_RESIDENT_PEAK] = {"resident-peak", "rss-peak-bytes", "bytes"},
    [COUNTER_RESIDENT_FILES] = {"resident-files", "rss-file-bytes", "bytes"},
    [COUNTER_MAJOR_CYCLES] = {NULL, "major-collections", "collections"},
    [COUNTER_HEAP_SNAPSHOTS] = {NULL, "heap-snapshots", "snapshots"},
    [COUNTER_REACHABLE] = {NULL, "heap-reachable-bytes", "bytes"},
    [COUNTER_UNREACHABLE] = {NULL, "heap-unreachable-bytes", "bytes"},
    [COUNTER_CPU_TIME] = {NULL, "cpu-time", "microseconds"},
    [COUNTER_PAUSES] = {NULL, "heap-snapshot-time", "microseconds"},
};

static size_t find_role(const struct role_facts *roles, size_t count, const char *name)
{
    for (size_t role = 1; role < count; role++)
        if (strcasecmp(roles[role].name, name) == 0)
            return role;
    return 0;
}

enum metric_role metric_role_named(const char *name)
{
    return find_role(metric_roles, ROLE_COUNT, name);
}

enum counter_role counter_role_named(const char *name)
{
    return find_role(counter_roles, COUNTER_ROLE_COUNT, name);
}

int64_t metric_scale(const struct metric *metric, int64_t raw)
{
    if (metric->scale >= 1 && metric->scale == (double)(int64_t)metric->scale)
        return raw * (int64_t)metric->scale;
    return llroundl((long double)raw * metric->scale);
}

bool metric_check_magnitude(const struct metric *metric, double magnitude, struct error *err)
{
    /* The 1 bounds the scale itself too. */
    if (metric->scale > 0 && (magnitude + 1) * fmax(metric->scale, 1) < (double)SUM_LIMIT)
        return true;
    return error_set(err, "the values of %s overflow 64 bits", metric->name);
}

bool metric_check_series(const struct metric *metric, const struct series *series,
                         struct error *err)
{
    return metric_check_magnitude(metric, series_magnitude(series), err);
}
