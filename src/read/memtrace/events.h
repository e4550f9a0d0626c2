/* The events of the packets that follow the first. */
#ifndef READ_MEMTRACE_EVENTS_H
#define READ_MEMTRACE_EVENTS_H

#include "read/memtrace/backtrace.h"

#define BATCH_SIZE (1 << 18) /* bytes: worth waking a thread, yet it stays in cache */
#define DOMAIN_LIMIT 4096    /* as many as OCaml can run at once; each needs a cache of its own */

/* The stream of one OCaml 5 domain; older traces have only domain 0. */
struct domain {
    uint64_t next_id;
    int64_t time;       /* of its latest event */
    int64_t correction; /* by how much the clock has been set back so far */
    bool has_events;    /* other than locations */
    struct recent_names recent;
    struct backtraces backtraces;
};

struct decoder {
    uint64_t start_time;
    struct locations locations;
    struct event_batch batch;       /* the latest events, for the caller to take */
    ARRAY(struct domain *) domains; /* by their number; NULL where there is none */
    size_t domain_count;
    size_t deepest; /* backtrace, in codes */
    struct fault lost_names, clock_steps, failed_checks;
};

enum outcome {
    OUTCOME_SOUND,
    OUTCOME_DAMAGED, /* what came before is good, but nothing after can be decoded */
    OUTCOME_FAILED,  /* a limit, or no memory */
};

/* Reads a packet to its end, or until the decoder is full. Unless the outcome is sound, `err` has
 * the place and the cause. */
enum outcome events_read(struct decoder *decoder, struct packet *packet, struct error *err);

/* The same for the rest of that packet, once the batch has been emptied. */
enum outcome events_resume(struct decoder *decoder, struct packet *packet, struct error *err);

static inline bool decoder_is_full(const struct decoder *decoder)
{
    const struct event_batch *batch = &decoder->batch;
    size_t size = batch->events.count * sizeof *batch->events.items;
    return size + batch->frames.count * sizeof *batch->frames.items >= BATCH_SIZE;
}

void decoder_free(struct decoder *decoder);

#endif
