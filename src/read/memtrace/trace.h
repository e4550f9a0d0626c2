/* The packets of a memtrace trace, and all that must be remembered to read more of them. */
#ifndef READ_MEMTRACE_TRACE_H
#define READ_MEMTRACE_TRACE_H

#include "base/stages.h"
#include "read/memtrace/events.h"
#include "read/memtrace/ledger.h"
#include "read/memtrace/stacks.h"
#include "read/reader.h"

/* What the first packet says. */
struct trace_info {
    double sample_rate;
    unsigned word_bits;
    const char *executable, *host, *gc_parameters, *context;
    uint64_t pid;
};

/* The three stages of reading may run at once, and each has its own part of this. */
struct trace {
    struct bookmark bookmark;
    struct trace_info info;
    uint16_t version;
    struct event_batch batches[STAGE_SLOTS];

    /* Decoding */
    struct input *input;
    struct profile *names; /* has only the names and frames, which each profile gets a copy of */
    struct packet packet;  /* the latest */
    struct decoder decoder;
    struct fault foreign_packets;
    bool ended;
    bool damaged;        /* reading stopped early */
    bool is_lost;        /* and inside a packet, so that it can never go on */
    struct error damage; /* why; it also keeps the threads' data apart */

    /* Finding stacks */
    struct stacks stacks;

    /* Writing the log */
    struct ledger ledger;
};

/* Starts a zeroed trace, and reads its first packet. Free it even if this fails. */
bool trace_start(struct trace *trace, struct input *input, const struct read_options *options,
                 struct error *err);

/* Reads the packets that the input has from the bookmark on, and moves that. Damage ends this
 * early, and is not a failure. */
bool trace_read_events(struct trace *trace, struct input *input, struct error *err);

/* Gives a profile that has only its metrics the frames, the tree and the log of all that has been
 * read. */
bool trace_fill_profile(struct trace *trace, struct profile *profile, struct error *err);

void trace_free(struct trace *trace);

#endif
