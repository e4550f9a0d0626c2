/* Turns a row of heap snapshots into the metrics and counters of a profile. A recording has such a
 * row, and a core or a running process gives one of a single snapshot.
 *
 * The holders get a tree of their own. Sampled blocks are joined to them in the main tree: the
 * stack that allocated a block goes on with the path of its holder.
 *
 *     Main.route > Session.login > Buffer.create > Events.subscribers > list > closure > Buffer
 */
#ifndef READ_HELD_H
#define READ_HELD_H

#include "model/profile.h"

#define UNREACHABLE_NAME "(unreachable)"
#define OUTSIDE_DATA_NAME "data outside the heap" /* the step below a Bigarray */

struct held_amounts {
    int64_t bytes, blocks, elements;
};

struct held_totals {
    int64_t reachable_bytes;   /* of the minor and the major heap */
    int64_t unreachable_bytes; /* of the major heap: its garbage and its free space */
    int64_t cpu_time, pause;   /* of the process, in microseconds */
    bool is_at_exit;
};

struct held_snapshot {
    uint32_t tick;
    struct held_totals totals;
    size_t change_count, joined_count; /* up to its end */
};

/* It is empty when zeroed. Holders are numbered from 1. */
struct held {
    ARRAY(struct held_holder) holders;
    ARRAY(struct held_change) changes;
    ARRAY(struct held_pair) pairs;
    struct map pair_numbers;
    ARRAY(struct change) joined; /* its nodes are indexes into the pairs */
    ARRAY(struct held_snapshot) snapshots;
};

/* A root has parent 0. The names are those of the profile that will get the metrics. */
bool held_add_holder(struct held *held, uint32_t parent, name_id name, name_id file, int32_t line,
                     struct error *err);

/* These two say what is different in the coming snapshot. Holder 0 has the unreachable samples. */
bool held_set_amounts(struct held *held, uint32_t holder, struct held_amounts amounts,
                      struct error *err);
bool held_set_samples(struct held *held, uint32_t holder, uint32_t stack, int64_t samples,
                      struct error *err);
bool held_end_snapshot(struct held *held, uint32_t tick, struct held_totals totals,
                       struct error *err);

/* The profile has the samples' stacks in its main tree. Without a snapshot, these do
 * nothing. The second needs the profile's time axis, on which each heap snapshot must be. */
bool held_add_metrics(const struct held *held, struct profile *profile, struct error *err);
bool held_add_counters(const struct held *held, struct profile *profile, struct error *err);

void held_free(struct held *held);

#endif
