/* Compresses blobs and puts them in a store on another core, some way behind their maker. */
#ifndef BASE_BLOB_SAVER_H
#define BASE_BLOB_SAVER_H

#include "base/blobs.h"
#include "base/pipeline.h"

struct unsaved_blob {
    bool is_there;
    byte_list bytes;
    size_t least;
};

/* Start from a zeroed one that has an empty store. It must not be moved. */
struct blob_saver {
    struct blob_store *store;
    uint32_t count; /* of the blobs so far */
    bool is_running;
    struct pipeline line;
    struct unsaved_blob slots[PIPELINE_SLOTS];
    struct blob_coder coder;
};

/* Takes a copy of the bytes, and tells which number they will have. `least` is as for
 * blob_compress(). A failure may be that of an earlier blob, and ends the saver's use. */
bool blob_saver_add(struct blob_saver *saver, const void *bytes, size_t size, size_t least,
                    uint32_t *number, struct error *err);

/* Waits until all blobs are in the store. More may be added afterwards. */
bool blob_saver_flush(struct blob_saver *saver, struct error *err);

/* Blobs that were not flushed may be lost. */
void blob_saver_free(struct blob_saver *saver);

#endif
