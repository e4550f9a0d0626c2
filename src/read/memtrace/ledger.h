/* Matches promotions and collections with their allocations, and writes the events to a log. */
#ifndef READ_MEMTRACE_LEDGER_H
#define READ_MEMTRACE_LEDGER_H

#include "read/live_blocks.h"
#include "read/memtrace/batch.h"
#include "read/memtrace/sorter.h"

struct ledger {
    scratch_opener *open_scratch;
    struct live_blocks live; /* by their ids; their ticks count the events in the file */
    /* Events go straight to the log for as long as they come in order of time, as all of one domain
     * do. From the first that does not, there is a sorter instead. */
    struct log_writer *writer;
    struct sorter *sorter;
    int64_t time;       /* of the latest event */
    uint64_t latest_id; /* of an allocation */
    uint64_t counts[BLOCK_COLLECTED + 1];
    uint64_t external_count; /* of the allocations */
    struct fault strays;
};

/* Starts a zeroed ledger. Its log is in `destination`, or if that is NULL in a scratch store. Free
 * the ledger even if this fails. */
bool ledger_start(struct ledger *ledger, struct blob_store *destination,
                  scratch_opener *open_scratch, struct error *err);

/* The batch has its stacks. */
bool ledger_add(struct ledger *ledger, const struct event_batch *batch, struct error *err);

/* A log of the events so far; see log_publish(). */
struct block_log *ledger_publish(struct ledger *ledger, struct error *err);

void ledger_free(struct ledger *ledger);

#endif
