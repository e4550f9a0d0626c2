/* What happens to each sampled block. Fills the profile's blocks, and its ticks: one for each
 * allocation, promotion and collection. Times are microseconds from the start of the trace. */
#ifndef READ_MEMTRACE_LEDGER_H
#define READ_MEMTRACE_LEDGER_H

#include "model/profile.h"

/* Start from a zeroed one that has its profile. */
struct ledger {
    struct profile *profile;
    /* The newest blocks have consecutive ids, and are found by subtraction. That is all of them in
     * a trace of one domain. */
    uint64_t run_id;
    size_t run_start;
    struct map older; /* from id to number, for the others that outlived their run */
    bool shuffled;    /* some tick is earlier than the one before it */
    uint64_t promotions, collections;
};

/* A new block that has only its ticks, for the caller to fill in. NULL on failure. */
struct block *ledger_allocate(struct ledger *ledger, uint64_t id, int64_t time, struct error *err);

/* NULL unless the block is known, and not yet collected. */
struct block *ledger_find(const struct ledger *ledger, uint64_t id);

bool ledger_promote(struct ledger *ledger, struct block *block, int64_t time, struct error *err);
bool ledger_collect(struct ledger *ledger, struct block *block, int64_t time, struct error *err);

/* Puts the ticks in order of time, and otherwise of the file. Domains write theirs apart. */
bool ledger_finish(struct ledger *ledger, struct error *err);

void ledger_free(struct ledger *ledger);

#endif
