/* Calling off work that nobody waits for any more. Whoever starts the work gives its thread a
 * `struct cancel`, and every long loop calls cancel_check(). The work then fails like any other,
 * and frees what it holds on the way out. */
#ifndef BASE_CANCEL_H
#define BASE_CANCEL_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"

/* Set the first two, and leave the rest zero. */
struct cancel {
    /* Asked every few milliseconds by any thread of the work, until it first says true. */
    bool (*is_unwanted)(void *context);
    void *context;
    atomic_bool called_off;
    atomic_int_fast64_t next_question; /* milliseconds on the monotonic clock */
};

/* Sets what can call off this thread's work, and returns what could before. With NULL, which a
 * thread starts with, nothing can. The threads of parallel_run() inherit their caller's. */
struct cancel *cancel_use(struct cancel *cancel);
struct cancel *cancel_current(void);

/* False if this thread's work has been called off. It usually takes a few nanoseconds. */
bool cancel_check(struct error *err);

/* The same for a loop of very short steps. It checks at one step in 4,096. */
static inline bool cancel_check_step(uint64_t step, struct error *err)
{
    return step % 4096 != 0 || cancel_check(err);
}

#endif
