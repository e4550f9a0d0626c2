/* Samples the bytes that malloc gives out, and remembers the blocks that were hit.
 *
 * Each thread counts down the bytes to its next sample. So an ordinary malloc costs a subtraction,
 * and an ordinary free a look at one byte. Only what follows those two tests is not inline. */
#ifndef AGENT_NATIVE_H
#define AGENT_NATIVE_H

#include "agent/outlet.h"

#define FILTER_SIZE ((size_t)1 << 20)

extern THREAD_LOCAL size_t native_countdown __attribute__((visibility("hidden")));

/* How many sampled blocks have an address that leads to each place. */
extern _Atomic uint8_t native_filter[FILTER_SIZE] __attribute__((visibility("hidden")));

/* The rate is in samples a word. */
void native_start(double rate);

/* Gives a forked child samples of its own. */
void native_reseed(void);

/* Whether a new block holds no sample. If it may, call native_allocated() for it. */
static inline bool native_passes_over(size_t size)
{
    if (__builtin_expect(size >= native_countdown, 0))
        return false;
    native_countdown -= size;
    return true;
}

/* Returns the block, which may be NULL. `caller` is the return address of malloc. */
void *native_allocated(void *block, size_t size, const void *caller);

static inline _Atomic uint8_t *native_filter_place(const void *block)
{
    return &native_filter[((uintptr_t)block >> 4) % FILTER_SIZE];
}

static inline bool native_may_be_sampled(const void *block)
{
    uint8_t count = atomic_load_explicit(native_filter_place(block), memory_order_relaxed);
    return __builtin_expect(count != 0, 0);
}

/* Forgets a block before it is freed, since another thread may get its address at once. Returns its
 * id, or 0 if it was not sampled. That goes to one of the two functions below. */
uint64_t native_withdraw(const void *block);
void native_released(uint64_t id);
void native_restore(const void *block, uint64_t id); /* it was not freed after all */

#endif
