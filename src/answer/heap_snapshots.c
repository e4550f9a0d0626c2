#include "answer/heap_snapshots.h"

static int64_t counter_at(const struct profile *profile, enum counter_role role, size_t point)
{
    const struct counter *counter = profile_counter_in_role(profile, role);
    int64_t value = counter ? counter->values.items[point] : 0;
    return value > 0 && value < SUM_LIMIT ? value : 0;
}

bool heap_snapshots_list(const struct profile *profile, int64_t first, int64_t last,
                         heap_snapshot_list *list, struct error *err)
{
    int64_t taken = 0;
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        struct axis_point point = profile->snapshots.items[i];
        int64_t count = counter_at(profile, COUNTER_HEAP_SNAPSHOTS, i);
        bool is_new = count > taken;
        taken = count;
        if (!is_new || point.tick < first || point.tick > last)
            continue;
        int64_t all = counter_at(profile, COUNTER_HEAP_SNAPSHOTS, profile->snapshots.count - 1);
        struct heap_snapshot snapshot = {
            .tick = point.tick,
            .time = point.time,
            .reachable_bytes = counter_at(profile, COUNTER_REACHABLE, i),
            .unreachable_bytes = counter_at(profile, COUNTER_UNREACHABLE, i),
            .cpu_time = counter_at(profile, COUNTER_CPU_TIME, i),
            .is_at_exit = count == all && profile_property(profile, PROPERTY_EXIT_SNAPSHOT),
        };
        if (!array_push(list, snapshot))
            return error_memory(err);
    }
    return true;
}

bool heap_snapshots_check(const struct profile *profile, struct error *err)
{
    if (profile->traits.has_holders)
        return true;
    const char *reason = profile_property(profile, PROPERTY_NO_SNAPSHOTS);
    if (reason)
        return error_request(err, "heap snapshots were %s", reason);
    if (profile->traits.watches_process)
        return error_request(err, "this recording has no heap snapshot; they are taken of native "
                                  "programs of OCaml 4.12 to 5.3, unless --no-holders is given");
    return error_request(err,
                         "a %s profile has no heap snapshot; holders are in a recording of "
                         "`profview record`, in a core file, or in a running process (--pid)",
                         profile->format);
}
