/* What each selected stack held over the run, kept so that any set of stacks can be added up.
 * Amounts are raw: samples in a trace, and otherwise counts of the metric's scale. */
#ifndef ANALYSIS_LEAKS_HISTORY_H
#define ANALYSIS_LEAKS_HISTORY_H

#include "analysis/leaks/collections.h"
#include "query/plan.h"

#define SPARK_LIMIT 40
#define NO_SPARK SPARK_LIMIT

/* The kinds of memory, which are judged apart since each is freed in its own way. */
enum realm {
    REALM_HEAP,      /* OCaml's */
    REALM_MALLOC,    /* native memory that the program frees */
    REALM_FINALISED, /* native memory that is freed when the collector finalises its owner */
    REALM_HELD,      /* OCaml's heap by its holders, where it was not sampled */
    REALM_COUNT,
};

/* In a trace, some blocks of one stack that outlived the minor heap, and that came and went so
 * close together that no judgement can tell them apart. Otherwise a change in the live bytes. */
struct record {
    int64_t amount;
    uint16_t point;              /* the first at which it counts */
    uint8_t spark_in, spark_out; /* likewise in a sparkline, and the first at which it does not */
    /* The rest is for a trace. The ticks are those of one of the blocks. */
    uint32_t blocks;
    uint32_t entry; /* see block_entry(); NO_TICK for external memory */
    uint32_t collected;
};

/* In a trace, the large blocks among those that have one stack and one length. */
struct block_length {
    int64_t length, samples;
    uint32_t node;
    uint32_t first_birth, last_birth, first_death; /* ticks */
};

struct held_stack {
    uint32_t node;
    uint32_t line; /* see selection_innermost_group() */
    size_t first_record, record_count;
    uint32_t first_length, length_count;
    double held; /* at the end, or before the shutdown if that is more; garbage included */
};

/* Indexes into history.stacks. */
struct stack_set {
    uint32_t *items;
    size_t count;
};

struct history {
    const struct profile *profile;
    const struct selection *selection;
    const struct metric *metric;
    enum realm realm;
    bool *is_finalised; /* of native memory: for each node, whether its realm is that */
    size_t line_count;  /* of the groups by line */
    bool is_trace;      /* made of sampled blocks, not of snapshots */
    double least;       /* the least growth that can be a leak */

    struct clock clock;
    struct collections collections; /* of a trace */
    struct held_stack *stacks;      /* those that have records, in the tree's order */
    size_t stack_count;
    struct record *records;
    ARRAY(struct block_length) lengths; /* by stack */

    /* Of a trace: what is still in the minor heap at the end, though born in the first half. */
    double lingering;

    /* Of a recording: how all the blocks change up to each point, the garbage included. */
    double raw_changes[MOST_POINTS];
    double *waits_by_line; /* of REALM_FINALISED: the samples that were freed, times their lives */
};

/* The plan is for the realm's metric by line, under --user-code, and must outlive the history. The
 * stretch is as clock_make() takes it. Free the history even if this fails. */
bool history_make(struct history *history, const struct plan *plan, enum realm realm, int64_t first,
                  int64_t last, struct error *err);
void history_free(struct history *history);

/* A raw amount in bytes, rounded to the nearest. */
int64_t history_bytes(const struct history *history, double amount);

/* The first point of the clock at which the stacks hold most. */
size_t history_largest(const struct history *history, struct stack_set set);

/* A sparkline has so many even times from the start to the end. */
size_t history_spark_count(const struct history *history);

/* The first of those that includes what happened at a time. */
uint8_t history_spark_at(const struct history *history, double time);

/* What the stacks hold at each of them, in bytes. */
void history_spark(const struct history *history, struct stack_set set, int64_t *spark);

#endif
