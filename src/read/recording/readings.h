/* The readings of a process's size and of its collector.
 *
 * The file has ten or more a second. Only some are kept, and fewer as the run gets longer. Each of
 * those gets a tick, so that time passes in the profile even while nothing is allocated. */
#ifndef READ_RECORDING_READINGS_H
#define READ_RECORDING_READINGS_H

#include "model/log/writer.h"
#include "model/profile.h"
#include "read/recording/format.h"

struct reading {
    int64_t time; /* in microseconds */
    uint32_t tick;
    bool is_marked; /* it must be on the time axis */
    int64_t values[READING_VALUES];
};

/* It starts out zeroed. */
struct readings {
    ARRAY(struct reading) kept;
    struct reading latest;
    bool has_unkept; /* the latest is not among the kept ones */
    int64_t highest; /* of their resident sizes */
};

/* Without a writer, the ticks count the kept readings. */
bool readings_add(struct readings *readings, struct reading reading, struct log_writer *writer,
                  struct error *err);

/* Keeps the latest reading, at this time, unless it is kept and nothing has happened since. */
bool readings_close(struct readings *readings, int64_t time, struct log_writer *writer,
                    struct error *err);

/* Keeps the latest reading at a tick of its own, which will be on the time axis. */
bool readings_mark(struct readings *readings, int64_t time, struct log_writer *writer,
                   struct error *err);

/* Gives a profile its snapshots, and its counters. `peak` is a tick that must be among the former,
 * or NO_TICK. */
bool readings_fill_profile(const struct readings *readings, unsigned parts, uint32_t peak,
                           struct profile *profile, struct error *err);

#endif
