/* What a run of chunks adds up to for each stack. */
#ifndef MODEL_LOG_STRETCHES_H
#define MODEL_LOG_STRETCHES_H

#include "base/blob_saver.h"
#include "model/log/log.h"

struct stack_sums {
    struct amounts amounts;
    uint32_t stack;
};

/* The sums of the stretch that is being written. It starts out zeroed. */
struct stretch_sums {
    size_t first_chunk;
    size_t stacks_before; /* how many the log had by then */
    bool is_given_up;     /* its events are added to `unwanted` */
    struct amounts unwanted;
    ARRAY(struct stack_sums) stacks; /* those that have had an event in it */
    ARRAY(uint32_t) places;          /* for each stack number: its index there plus 1, or 0 */
};

/* The sums of a stack, which start from 0 in each stretch. NULL when memory runs out. */
struct amounts *stretch_sums_add_stack(struct stretch_sums *sums, uint32_t stack);

static inline struct amounts *stretch_sums_of(struct stretch_sums *sums, uint32_t stack)
{
    if (sums->is_given_up)
        return &sums->unwanted;
    if (stack >= sums->places.count || sums->places.items[stack] == 0)
        return stretch_sums_add_stack(sums, stack);
    return &sums->stacks.items[sums->places.items[stack] - 1].amounts;
}

/* For the end of each chunk. If the stretch is long enough, this writes it and starts the next. */
bool stretch_end_chunk(struct stretch_sums *sums, struct block_log *log, size_t chunk_events,
                       struct blob_saver *saver, struct error *err);
void stretch_sums_free(struct stretch_sums *sums);

/* Appends a change at the stretch's last tick for each stack whose sum is not 0. Stretches have no
 * sums of SOURCE_SAMPLE_LIFETIMES. */
bool stretch_read(const struct block_log *log, size_t index, enum metric_source source,
                  struct blob_coder *coder, struct series *series, struct error *err);

#endif
