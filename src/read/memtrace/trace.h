/* One pass over the packets of a memtrace trace. */
#ifndef READ_MEMTRACE_TRACE_H
#define READ_MEMTRACE_TRACE_H

#include "base/pipeline.h"
#include "read/memtrace/events.h"

#define CACHE_LINE 64

/* Start from a zeroed one that has its input, and the profile here and in the decoder. */
struct trace {
    struct input *input;
    struct profile *profile;
    uint16_t version;
    uint64_t pid;
    struct packet packet; /* the latest */
    struct decoder decoder;
    struct fault foreign_packets;
    bool ended, damaged;
    struct error damage; /* why reading stopped early */

    /* These two are in use while another thread decodes later batches. */
    _Alignas(CACHE_LINE) struct stack_batch batches[PIPELINE_SLOTS];
    struct stacks stacks;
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
