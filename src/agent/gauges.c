/* The runtime calls a hook before and after each minor collection and each slice of a major one.
 * Those give the collector's time, and are safe moments to read its counters. */
#include "agent/gauges.h"

#include "agent/outlet.h"
#include "agent/runtime.h"

#define WORD_BYTES 8

typedef void hook(void);

FROM_RUNTIME hook *caml_minor_gc_begin_hook, *caml_minor_gc_end_hook, *caml_major_slice_begin_hook,
    *caml_major_slice_end_hook;
FROM_RUNTIME _Atomic uint64_t caml_percent_free;

static _Atomic uint64_t gauges[GAUGE_COUNT];

/* One kind of collection may start inside the other. */
static THREAD_LOCAL unsigned nesting;
static THREAD_LOCAL uint64_t start_time;

static void set(enum gauge gauge, uint64_t value)
{
    atomic_store_explicit(&gauges[gauge], value, memory_order_relaxed);
}

/* ---- OCaml 4 ---- */

FROM_RUNTIME const uint64_t *Caml_state;
FROM_RUNTIME uint64_t caml_percent_max;

static void read_state(void)
{
    enum {
        MINOR_HEAP_WORDS = 10,
        /* These are counted from runtime.state_counters. */
        MINOR_COLLECTIONS = 0,
        MAJOR_COLLECTIONS = 1,
        HEAP_WORDS = 2,
        COMPACTIONS = 4,
    };
    const uint64_t *counters = Caml_state + runtime->state_counters;
    set(GAUGE_HEAP_BYTES, counters[HEAP_WORDS] * WORD_BYTES);
    set(GAUGE_RESERVE_BYTES, Caml_state[MINOR_HEAP_WORDS] * WORD_BYTES);
    set(GAUGE_MAJOR_COLLECTIONS, counters[MAJOR_COLLECTIONS]);
    set(GAUGE_MINOR_COLLECTIONS, counters[MINOR_COLLECTIONS]);
    set(GAUGE_COMPACTIONS, counters[COMPACTIONS]);
    set(GAUGE_MAX_OVERHEAD, caml_percent_max);
}

/* ---- OCaml 5 ---- */

FROM_RUNTIME void caml_compute_gc_stats(uint64_t *statistics);
FROM_RUNTIME _Atomic uint64_t caml_major_cycles_completed, caml_minor_collections_count,
    caml_compactions_count, caml_minor_heap_max_wsz, caml_num_domains_running;

/* A pool that falls empty leaves the heap's statistics, but the runtime keeps its memory until the
 * next compaction. */
static uint64_t count_empty_pool_words(uint64_t pool_words, uint64_t compactions)
{
    static _Atomic uint64_t most_words;
    if (compactions != gauges[GAUGE_COMPACTIONS])
        most_words = 0;
    uint64_t most = most_words;
    if (pool_words < most)
        return most - pool_words;
    most_words = pool_words;
    return 0;
}

static void read_statistics(void)
{
    enum {
        MINOR_COLLECTIONS = 3, /* in 5.0, which has no symbol for them */
        /* These are counted from runtime.heap_statistics. */
        POOL_WORDS = 0,
        LARGE_WORDS = 5,
    };
    uint64_t statistics[64]; /* far more than any version fills */
    caml_compute_gc_stats(statistics);
    const uint64_t *heap = statistics + runtime->heap_statistics;
    uint64_t compactions = &caml_compactions_count ? caml_compactions_count : 0;
    uint64_t reserve = caml_minor_heap_max_wsz * caml_num_domains_running;
    reserve += count_empty_pool_words(heap[POOL_WORDS], compactions);

    set(GAUGE_HEAP_BYTES, (heap[POOL_WORDS] + heap[LARGE_WORDS]) * WORD_BYTES);
    set(GAUGE_RESERVE_BYTES, reserve * WORD_BYTES);
    set(GAUGE_MAJOR_COLLECTIONS, caml_major_cycles_completed);
    if (&caml_minor_collections_count)
        set(GAUGE_MINOR_COLLECTIONS, caml_minor_collections_count);
    else
        set(GAUGE_MINOR_COLLECTIONS, statistics[MINOR_COLLECTIONS]);
    set(GAUGE_COMPACTIONS, compactions);
}

/* ---- Either ---- */

void gauges_publish(void)
{
    struct channel *channel = outlet_channel();
    for (size_t i = 0; channel && i < GAUGE_COUNT; i++)
        atomic_store_explicit(&channel->gauges[i], gauges[i], memory_order_relaxed);
}

void gauges_update(void)
{
    if (runtime->state_counters)
        read_state();
    else if (runtime->heap_statistics)
        read_statistics();
    set(GAUGE_SPACE_OVERHEAD, caml_percent_free);
    gauges_publish();
}

static void begin_collecting(void)
{
    if (nesting++ == 0)
        start_time = channel_clock();
}

static void end_collecting(void)
{
    if (nesting == 0 || --nesting > 0 || !outlet_channel())
        return;
    gauges[GAUGE_GC_NANOSECONDS] += channel_clock() - start_time;
    gauges_update();
}

bool gauges_start(void)
{
    if (!runtime->state_counters && !runtime->heap_statistics)
        return false;
    if (!&caml_minor_gc_begin_hook || !&caml_major_slice_begin_hook)
        return false;
    caml_minor_gc_begin_hook = begin_collecting;
    caml_minor_gc_end_hook = end_collecting;
    caml_major_slice_begin_hook = begin_collecting;
    caml_major_slice_end_hook = end_collecting;
    return true;
}
