#include "agent/native.h"

#include <errno.h>
#include <math.h>

#include "agent/events.h"
#include "agent/runtime.h"
#include "agent/table.h"
#include "agent/unwind.h"

#define WORD_BYTES 8

/* A block of this many mean gaps is never missed. Its samples are worked out, and not drawn. */
#define CERTAIN_GAPS 40

THREAD_LOCAL size_t native_countdown;
_Atomic uint8_t native_filter[FILTER_SIZE];

static double mean_gap; /* in bytes; 0 until sampling starts */
static struct address_table sampled;

static THREAD_LOCAL uint64_t random_state; /* 0 in a new thread */

/* ---- Drawing samples ---- */

/* Above 0 and at most 1, by SplitMix64. */
static double draw_uniform(void)
{
    uint64_t bits = random_state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    bits ^= bits >> 31;
    return (double)((bits >> 11) + 1) * 0x1p-53;
}

/* From one sampled byte to the next, where each is sampled by itself with the same chance. */
static size_t draw_gap(void)
{
    static THREAD_LOCAL double scale;
    if (scale == 0)
        scale = 1 / log1p(-1 / mean_gap);
    return 1 + (size_t)(log(draw_uniform()) * scale);
}

void native_reseed(void)
{
    random_state = channel_clock() ^ (uintptr_t)&random_state << 20;
    native_countdown = mean_gap ? draw_gap() : 0;
}

void native_start(double rate)
{
    mean_gap = WORD_BYTES / rate;
}

static uint64_t count_samples(size_t size)
{
    if (random_state == 0)
        native_reseed();
    double expected = (double)size / mean_gap;
    if (expected >= CERTAIN_GAPS)
        return (uint64_t)ceil(expected - draw_uniform());

    uint64_t samples = 0;
    while (size >= native_countdown) {
        size -= native_countdown;
        native_countdown = draw_gap();
        samples++;
    }
    native_countdown -= size;
    return samples;
}

/* ---- The sampled blocks. These two need the lock. ---- */

/* A count that has reached its most stays there, since it is no longer known. */
static void change_filter(const void *block, int change)
{
    _Atomic uint8_t *place = native_filter_place(block);
    uint8_t count = atomic_load_explicit(place, memory_order_relaxed);
    if (count < UINT8_MAX)
        atomic_store_explicit(place, count + change, memory_order_relaxed);
}

static void remember(const void *block, uint64_t id)
{
    /* A signal handler may have freed a block at this address while its thread had the lock. */
    uint64_t missed = address_table_get(&sampled, (uintptr_t)block);
    if (missed)
        events_befall(MESSAGE_RELEASE, missed);
    else
        change_filter(block, 1);
    if (!address_table_put(&sampled, (uintptr_t)block, id))
        outlet_abandon();
}

/* ---- Allocating ---- */

static void send_sample(const void *block, const struct sample *sample)
{
    if (!outlet_lock())
        return;
    uint64_t id = events_allocate(sample);
    if (id)
        remember(block, id);
    outlet_unlock();
}

/* It is not inline, so that its large frame is made only once there is known to be room. */
static __attribute__((noinline)) void send_with_stack(const void *block, struct sample sample,
                                                      uintptr_t caller)
{
    struct native_stack stack;
    if (!unwind_allocation(caller, &stack))
        return;
    sample.frames = stack.frames;
    sample.depth = stack.depth;
    sample.is_cut = stack.is_cut;
    send_sample(block, &sample);
}

void *native_allocated(void *block, size_t size, const void *caller)
{
    if (!block || mean_gap == 0)
        return block;
    if (!outlet_channel()) {
        native_countdown = SIZE_MAX;
        return block;
    }

    int saved_errno = errno;
    uintptr_t address = (uintptr_t)caller;
    struct sample sample = {.origin = ORIGIN_MALLOC, .size = size, .samples = count_samples(size)};
    sample.address = (uintptr_t)block;
    if (sample.samples > 0 && unwind_has_room()) {
        send_with_stack(block, sample, address);
    } else if (sample.samples > 0 && !runtime) {
        /* In an OCaml program the block is left out instead, as it may be a piece of the heap. */
        sample.frames = &address;
        sample.depth = 1;
        sample.is_cut = true;
        send_sample(block, &sample);
    }
    errno = saved_errno;
    return block;
}

/* ---- Freeing ---- */

uint64_t native_withdraw(const void *block)
{
    if (!block || !outlet_lock())
        return 0;
    uint64_t id = address_table_take(&sampled, (uintptr_t)block);
    if (id)
        change_filter(block, -1);
    outlet_unlock();
    return id;
}

void native_released(uint64_t id)
{
    if (id == 0)
        return;
    int saved_errno = errno;
    bool is_finalised = runtime && unwind_has_room() && unwind_finds_collector();
    errno = saved_errno;
    if (!outlet_lock())
        return;
    events_befall(is_finalised ? MESSAGE_FINALISATION : MESSAGE_RELEASE, id);
    outlet_unlock();
}

void native_restore(const void *block, uint64_t id)
{
    if (id == 0 || !outlet_lock())
        return;
    remember(block, id);
    outlet_unlock();
}
