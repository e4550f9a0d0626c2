/* What each selected stack held over the run, kept so that any set of stacks can be added up.
 * Amounts are raw: samples in a trace, and otherwise counts of the metric's scale. */
#ifndef ANALYSIS_LEAKS_HISTORY_H
#define ANALYSIS_LEAKS_HISTORY_H

#include "analysis/leaks/collections.h"
#include "query/plan.h"

/* In a trace, a block that outlived the minor heap. Otherwise a change in the live bytes. */
struct record {
    int64_t amount;
    uint32_t point; /* the first at which it counts */
    /* The rest is for a trace. The ticks are copies, which spares fetching the block. */
    uint32_t block;
    uint32_t entry; /* see block_entry(); NO_TICK for external memory */
    uint32_t collected;
};

struct held_stack {
    uint32_t node;
    uint32_t line; /* see selection_innermost_group() */
    size_t first_record, record_count;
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
    size_t line_count; /* of the groups by line */
    bool is_trace;     /* made of sampled blocks, not of snapshots */
    double least;      /* the least growth that can be a leak */

    struct clock clock;
    struct collections collections; /* of a trace */
    struct held_stack *stacks;      /* those that have records, in the tree's order */
    size_t stack_count;
    struct record *records;

    /* Of a trace: what is still in the minor heap at the end, though born in the first half. */
    double lingering;
};

/* The plan is for live bytes by line, under --user-code, and must outlive the history. The stretch
 * is as clock_make() takes it. Free the history even if this fails. */
bool history_make(struct history *history, const struct plan *plan, int64_t first, int64_t last,
                  struct error *err);
void history_free(struct history *history);

/* A raw amount in bytes, rounded to the nearest. */
int64_t history_bytes(const struct history *history, double amount);

/* What the stacks hold at `count` even times from the start to the end, in bytes. */
void history_spark(const struct history *history, struct stack_set set, int64_t *spark,
                   size_t count);

#endif
