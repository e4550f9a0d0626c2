/* The heap snapshots of a profile that has holders. They are a few of the points of its time axis.
 */
#ifndef ANSWER_HEAP_SNAPSHOTS_H
#define ANSWER_HEAP_SNAPSHOTS_H

#include "model/profile.h"

struct heap_snapshot {
    int64_t tick;
    double time;
    int64_t reachable_bytes, unreachable_bytes; /* of the heap */
    int64_t cpu_time;                           /* of the process so far, in microseconds */
    bool is_at_exit;
};

typedef ARRAY(struct heap_snapshot) heap_snapshot_list;

/* Fills an empty list with those from one tick to another, both included. */
bool heap_snapshots_list(const struct profile *profile, int64_t first, int64_t last,
                         heap_snapshot_list *list, struct error *err);

/* Fails, and says how to get holders, if the profile has none. */
bool heap_snapshots_check(const struct profile *profile, struct error *err);

#endif
