/* What became of a chunk's blocks after its end. */
#ifndef MODEL_LOG_FATES_H
#define MODEL_LOG_FATES_H

#include "base/blob_saver.h"
#include "model/log/chunk.h"

/* A promotion or a collection, for an earlier chunk that has the block. */
struct fate {
    uint32_t chunk;
    uint32_t block; /* its index there */
    enum block_event event;
    uint32_t tick;
    int64_t time;
};

/* Writes a blob for each chunk that has some of the fates, which are in order of tick, and enters
 * the blobs in the log. */
bool fates_write(const struct fate *fates, size_t count, struct block_log *log,
                 struct blob_saver *saver, struct error *err);

/* Completes the blocks of a chunk that was just loaded. */
bool fates_apply(struct chunk *chunk, const struct block_log *log, size_t index, struct error *err);

#endif
