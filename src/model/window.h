/* A stretch of time within which the lives of blocks are counted. It lets byte-seconds, which have
 * no course over time, be asked for a part of the run.
 *
 * A block of 100 bytes that lives from 1 s to 5 s has 400 byte-seconds. Within the window from 4 s
 * to 9 s it has 100. */
#ifndef MODEL_WINDOW_H
#define MODEL_WINDOW_H

#include "model/blocks.h"

/* A zeroed one is the whole run. */
struct window {
    bool given;
    int64_t start, end; /* in microseconds */
};

/* As block_weight(), for the part of the block's life that lies in the window. */
static inline int64_t window_weight(const struct window *window, const struct block *block,
                                    enum metric_source source)
{
    if (!window->given)
        return block_weight(block, source);
    struct block part = *block;
    if (part.allocated_at < window->start)
        part.allocated_at = window->start;
    if (part.collected_at > window->end)
        part.collected_at = window->end;
    return block_lifetime(&part) > 0 ? block_weight(&part, source) : 0;
}

#endif
