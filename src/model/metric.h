/* What a profile measures: metrics, which have stacks, and counters, which have none. */
#ifndef MODEL_METRIC_H
#define MODEL_METRIC_H

#include "model/series.h"

/* No sum of a series is as large, which leaves room to add or subtract any two. */
#define SUM_LIMIT (INT64_C(1) << 61)

/* These two are stored in caches: never renumber. */
enum metric_kind {
    METRIC_LEVEL,         /* rises and falls: live bytes */
    METRIC_RUNNING_TOTAL, /* only rises: allocated bytes */
    METRIC_WHOLE_RUN,     /* has no time: its changes are all at tick 0 */
};

enum metric_source {
    SOURCE_SERIES,           /* the reader fills `series`; the others derive it from the blocks */
    SOURCE_LIVE_SAMPLES,     /* samples, from allocation to collection */
    SOURCE_LIVE_BLOCKS,      /* the same over block_sampled_words(), times BLOCK_FRACTION */
    SOURCE_ALLOCATED,        /* samples, at allocation */
    SOURCE_PROMOTED,         /* samples, at promotion */
    SOURCE_SAMPLE_LIFETIMES, /* samples times microseconds until collection or the end */
    SOURCE_ALLOCATED_BLOCKS, /* as SOURCE_LIVE_BLOCKS, at allocation */
    SOURCE_NATIVE_LIVE,      /* samples of native blocks, from malloc to free */
    SOURCE_NATIVE_ALLOCATED, /* the same, at malloc */
};
#define SOURCE_COUNT (SOURCE_NATIVE_ALLOCATED + 1)

static inline bool source_is_native(enum metric_source source)
{
    return source == SOURCE_NATIVE_LIVE || source == SOURCE_NATIVE_ALLOCATED;
}

static inline bool source_counts_blocks(enum metric_source source)
{
    return source == SOURCE_LIVE_BLOCKS || source == SOURCE_ALLOCATED_BLOCKS;
}

/* What a metric means to the code that treats it specially: leaks are sought in ROLE_LIVE_BYTES,
 * for example. That code asks for the role, and never compares a name. */
enum metric_role {
    ROLE_NONE, /* it is only added up and shown */
    ROLE_LIVE_BYTES,
    ROLE_LIVE_BLOCKS,
    ROLE_ALLOCATED_BYTES,
    ROLE_ALLOCATED_BLOCKS,
    ROLE_CALLS,
    ROLE_INDIRECT_CALLS,
    ROLE_CPU_SAMPLES, /* each change is one sample, and its outermost frame is its core */
    ROLE_CALL_TIME,   /* the time spent in spans; one raw count is one step of their clock */
    ROLE_NATIVE_BYTES,
    ROLE_NATIVE_ALLOCATED_BYTES,
    ROLE_NATIVE_FINALISED_BYTES, /* that OCaml's collector freed, and not the program */
    ROLE_HELD_BYTES,             /* these three have a tree of holder paths */
    ROLE_HELD_BLOCKS,
    ROLE_HELD_ELEMENTS,
    ROLE_HELD_SAMPLES, /* its stacks go on with the paths of their blocks' holders */
    ROLE_COUNT,
};

/* A role has the same name and unit in every format, so that one command line suits them all. */
struct role_facts {
    const char *key; /* of the role itself, in JSON; NULL if no front end needs it */
    const char *name, *unit;
};

extern const struct role_facts metric_roles[ROLE_COUNT];

struct metric {
    const char *name; /* "live-bytes" */
    const char *unit; /* "bytes", "blocks", "calls"; see units_quantity() */
    enum metric_role role;
    enum metric_kind kind;
    enum metric_source source;
    unsigned tree;        /* which of the profile's trees its nodes are in */
    double scale;         /* what one raw count is worth, in `unit`; applied last */
    struct series series; /* empty unless the source is SOURCE_SERIES */
    bool series_ready;    /* profile_need() has seen to it */
    int64_t *totals;      /* scaled, one for each snapshot; set by profile_finish() */
    int64_t final;        /* the scaled total at the end; likewise */
};

static inline bool metric_is_of_holders(const struct metric *metric)
{
    return metric->role >= ROLE_HELD_BYTES && metric->role <= ROLE_HELD_ELEMENTS;
}

enum counter_role {
    COUNTER_PLAIN,
    COUNTER_HEAP_SIZE,    /* of the heap that holds the live bytes, free space included */
    COUNTER_HEAP_RESERVE, /* what the runtime keeps beside that: minor heaps and empty pools */
    COUNTER_RESIDENT_SIZE,
    COUNTER_RESIDENT_PEAK,  /* the highest resident size so far, also between two snapshots */
    COUNTER_RESIDENT_FILES, /* the part of the resident size that is code and mapped files */
    COUNTER_MAJOR_CYCLES,   /* that have ended */
    COUNTER_HEAP_SNAPSHOTS, /* so far; the next three are as of the latest, and 0 before the first
                             */
    COUNTER_REACHABLE,
    COUNTER_UNREACHABLE,
    COUNTER_CPU_TIME,
    COUNTER_PAUSES, /* the time for which those snapshots have stopped the process */
    COUNTER_ROLE_COUNT,
};

extern const struct role_facts counter_roles[COUNTER_ROLE_COUNT];

struct counter {
    const char *name, *unit;
    enum counter_role role;
    ARRAY(int64_t) values; /* one for each snapshot */
};

/* The role that goes with a name, or 0 for none. */
enum metric_role metric_role_named(const char *name);
enum counter_role counter_role_named(const char *name);

/* A raw sum in the metric's unit, rounded to the nearest; exact when the scale is whole. */
int64_t metric_scale(const struct metric *metric, int64_t raw);

/* Refuses a metric whose changes, without their signs, add up to this much. */
bool metric_check_magnitude(const struct metric *metric, double magnitude, struct error *err);

/* Refuses a series in which some sum, scaled or not, could overflow. */
bool metric_check_series(const struct metric *metric, const struct series *series,
                         struct error *err);

#endif
