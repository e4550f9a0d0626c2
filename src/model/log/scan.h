/* Passes over the blocks of a trace. The chunks are decoded on all cores, and visited in order. */
#ifndef MODEL_LOG_SCAN_H
#define MODEL_LOG_SCAN_H

#include "model/profile.h"

/* Each returns false if it wants no more. The block lasts until it returns. */
typedef bool block_visitor(void *context, const struct block *block);
typedef bool event_visitor(void *context, const struct block *block, enum block_event event,
                           uint32_t tick);

/* The blocks that were allocated after one tick and up to another, and not collected by a third.
 * The first and the third may be -1. */
struct block_range {
    int64_t after, last;
    int64_t outliving;
};

#define EVERY_BLOCK ((struct block_range){-1, INT64_MAX, -1})

/* Visits blocks in order of allocation, each with its whole history. Their samples add up to no
 * more than the profile's first metric can count. */
bool scan_blocks(struct profile *profile, struct block_range range, block_visitor *visit,
                 void *context, struct error *err);

/* Visits the events after one tick and up to another. What a block says of its later events must
 * not be relied on. The log's tree must be loaded, if it has one. */
bool scan_events(const struct block_log *log, int64_t after, int64_t last, event_visitor *visit,
                 void *context, struct error *err);

#endif
