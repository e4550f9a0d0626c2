/* When the heap of a recorded process is copied. The watcher does that, and the scribe then finds
 * the holders in the copy. */
#ifndef RECORD_SNAPSHOTS_H
#define RECORD_SNAPSHOTS_H

#include "agent/channel.h"
#include "heap/capture.h"
#include "record/status.h"

/* The watcher and the letters that are under way share it. Only one of them uses it at a time. */
struct shared_inspector {
    struct inspector inspector;
    atomic_int users;
};

void shared_inspector_release(struct shared_inspector *shared);

/* The content of a letter. Unless the copy has failed, it owns the dump and a share of the
 * inspector. */
struct heap_copy {
    struct shared_inspector *shared;
    struct dump dump;
    struct held_totals totals; /* without what only the analysis finds */
    struct process_status status;
    bool is_unsupported; /* the failure is that the program's heap can never be read */
    struct error failure;
};

void heap_copy_free(struct heap_copy *copy);

/* Set the first three fields, and leave the rest zero. Times are in nanoseconds. */
struct snapshot_plan {
    pid_t pid;
    uint64_t start_time;
    uint64_t period; /* 0 to go by the growth of the heap and the length of the pauses */

    struct shared_inspector *shared;
    bool is_patient; /* nothing else is being recorded that waiting could hold up */
    bool is_requested, has_given_up;
    int put_off_signal;
    size_t failures; /* in a row */

    uint64_t last_time, last_signal_time; /* 0 before the first */
    int64_t last_size, last_pause;
    int64_t paused;
    int64_t size_at_last_look; /* at the free memory */
    bool has_had_last_chance;
};

/* Whether a snapshot is to be taken now. The channel may be NULL. Any wish of the agent that needs
 * none is answered. */
bool snapshots_are_due(struct snapshot_plan *plan, struct channel *channel, int64_t size);

/* Takes it, with the capture's `tend`. False if there is nothing to tell the scribe. */
bool snapshots_take(struct snapshot_plan *plan, struct channel *channel, struct capture *capture,
                    struct heap_copy *copy);

/* Delivers any signal that was put off. */
void snapshots_end(struct snapshot_plan *plan, struct channel *channel);

#endif
