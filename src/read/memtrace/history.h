/* What happens to each sampled block. Fills the profile's blocks, and its ticks: one for each
 * allocation, promotion and collection. Times are microseconds from the start of the trace. */
#ifndef READ_MEMTRACE_HISTORY_H
#define READ_MEMTRACE_HISTORY_H

#include "model/profile.h"

/* Start from a zeroed one that has its profile. */
struct history {
    struct profile *profile;
    /* The newest blocks have consecutive ids, and are found by subtraction. That is all of them in
     * a trace of one domain. */
    uint64_t run_id;
    size_t run_start;
    struct map older; /* from id to number, for the others that outlived their run */
    bool shuffled;    /* some tick is earlier than the one before it */
    uint64_t promotions, collections;
};

/* Sets the block's ticks. */
bool history_allocate(struct history *history, uint64_t id, int64_t time, struct block block,
                      struct error *err);

/* NULL unless the block is known, and not yet collected. */
struct block *history_find(const struct history *history, uint64_t id);

bool history_promote(struct history *history, struct block *block, int64_t time, struct error *err);
bool history_collect(struct history *history, struct block *block, int64_t time, struct error *err);

/* Puts the ticks in order of time, and otherwise of the file. Domains write theirs apart. */
bool history_finish(struct history *history, struct error *err);

void history_free(struct history *history);

#endif
