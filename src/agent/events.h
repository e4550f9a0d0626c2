/* The messages about sampled blocks. Each function needs the outlet's lock. */
#ifndef AGENT_EVENTS_H
#define AGENT_EVENTS_H

#include "agent/outlet.h"

struct sample {
    enum block_origin origin;
    uint64_t size, samples, domain;
    uintptr_t address; /* of a native block */
    /* Innermost first. They are return addresses for a native block, and otherwise the entries of
     * OCaml's own backtrace. */
    const uintptr_t *frames;
    size_t depth; /* at most STACK_DEPTH_LIMIT */
    bool is_cut;  /* the stack has further outer frames */
};

/* Returns the block's id, or 0 if the recording has ended. */
uint64_t events_allocate(const struct sample *sample);

/* A promotion, a release or a finalisation. */
void events_befall(enum message_kind kind, uint64_t id);

/* Makes later stacks describe their frames anew: for a new channel, or when code was unloaded. */
void events_forget_frames(void);

#endif
