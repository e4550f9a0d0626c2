/* A metric's changes, from one chunk of a log. */
#ifndef MODEL_LOG_DERIVE_H
#define MODEL_LOG_DERIVE_H

#include "model/log/chunk.h"

struct derivation {
    const struct block_log *log;
    enum metric_source source;
    const struct block_filter *filter; /* NULL for every block */
    int word_bytes;
    int64_t after, last; /* the events that are wanted are after the one and up to the other */
    /* Leave out the blocks that were collected by `last`. For a level from the start, that does not
     * change the sum. */
    bool only_survivors;
};

/* Whether the index alone shows that a chunk has no change to give. */
bool derivation_skips(const struct derivation *derivation, size_t index);

/* Loads a chunk, and appends a change for each event that makes one. */
bool derive_changes(const struct derivation *derivation, size_t index, struct chunk *chunk,
                    struct series *series, struct error *err);

#endif
