/* One pass over the packets of a memtrace trace. */
#ifndef READ_MEMTRACE_TRACE_H
#define READ_MEMTRACE_TRACE_H

#include "base/pipeline.h"
#include "read/memtrace/events.h"

/* Start from a zeroed one that has its input, and the profile here and in the decoder. */
struct trace {
    /* These two are in use while another thread decodes later batches. */
    struct stacks stacks;
    struct stack_batch batches[PIPELINE_SLOTS];

    struct error damage; /* why reading stopped early; it also keeps the threads' data apart */
    struct input *input;
    struct profile *profile;
    uint64_t pid;
    struct packet packet; /* the latest */
    struct decoder decoder;
    struct fault foreign_packets;
    uint16_t version;
    bool ended, damaged;
};

/* What the first packet says. The strings last until the next packet is read. */
struct trace_info {
    double sample_rate;
    unsigned word_bits;
    const char *executable, *host, *gc_parameters, *context;
    uint64_t pid;
};

bool trace_read_info(struct trace *trace, struct trace_info *info, struct error *err);

/* Fills the profile's frames, tree, blocks and ticks from the other packets. Damage ends that
 * early, and is not a failure. */
bool trace_read_events(struct trace *trace, struct error *err);

void trace_free(struct trace *trace);

#endif
