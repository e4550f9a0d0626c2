/* Some consecutive events of a trace, on their way through the three stages of reading: events.c
 * decodes them, stacks.c finds their stacks, and ledger.c writes them to the log. */
#ifndef READ_MEMTRACE_BATCH_H
#define READ_MEMTRACE_BATCH_H

#include "model/blocks.h"

struct raw_event {
    int64_t time; /* in microseconds from the start of the trace */
    uint64_t id;  /* of its block */
    union {
        int64_t length;  /* of an allocation */
        uint64_t offset; /* of any other event, in the file */
    };
    int64_t samples; /* of an allocation */
    uint16_t domain; /* that reported it */
    uint8_t heap;    /* of an allocation */
    uint8_t kind;    /* enum block_event */
};

/* A block's backtrace, as a change to the one before it in its domain. */
struct stack_step {
    uint32_t kept, added; /* how many codes */
    uint32_t stack;       /* its number; set by stacks_add() */
    uint16_t domain;
};

struct event_batch {
    ARRAY(struct raw_event) events;
    ARRAY(struct stack_step) steps; /* one for each allocation */
    ARRAY(uint32_t) frames; /* those that the steps add; NO_FRAME for a code that has none */
};

static inline void event_batch_free(struct event_batch *batch)
{
    array_free(&batch->events);
    array_free(&batch->steps);
    array_free(&batch->frames);
}

/* A fault that reading carries on from: how often it occurred, and where first. */
struct fault {
    uint64_t count, offset;
};

static inline void fault_note(struct fault *fault, uint64_t offset)
{
    if (fault->count++ == 0)
        fault->offset = offset;
}

#endif
