/* Compressed blobs, and a place outside memory in which they are kept by number. */
#ifndef BASE_BLOBS_H
#define BASE_BLOBS_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

/* So many zeros follow the bytes of an expanded blob. A decoder can thus read one whole record
 * before it checks that it is still within them. */
#define BLOB_SLACK ((size_t)128)

typedef ARRAY(uint8_t) byte_list;

/* Blobs are numbered from 0 as they are put, and never change. Any thread may get one while another
 * puts more. The errors of both functions name the file. */
struct blob_store {
    bool (*put)(struct blob_store *store, const byte_list *blob, struct error *err);
    bool (*get)(struct blob_store *store, uint32_t number, byte_list *blob, struct error *err);
    void (*close)(struct blob_store *store);
    const char *name; /* for errors */
    int64_t size;     /* of the blobs that were put, for the thread that puts them */
    atomic_int users;
};

/* A store is closed when its last user releases it. Releasing NULL does nothing. */
struct blob_store *blob_store_hold(struct blob_store *store);
void blob_store_release(struct blob_store *store);

/* Makes a store that vanishes when it is closed. NULL on failure. */
typedef struct blob_store *scratch_opener(struct error *err);

/* What one thread reuses from blob to blob. It starts out zeroed. */
struct blob_coder {
    bool is_hasty; /* it compresses three times as fast, and a fifth less well */
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *expander;
    byte_list blob;
    byte_list bytes;
};

/* Makes `blob` one zstd frame with a checksum. Zeros pad it to `least` bytes. */
bool blob_compress(struct blob_coder *coder, const void *bytes, size_t size, size_t least,
                   struct error *err);

/* Makes `bytes` the content of a blob, which must be no more than `limit` bytes. */
bool blob_expand(struct blob_coder *coder, const void *blob, size_t size, size_t limit,
                 struct error *err);

/* The same for a blob in a store, which it leaves in `blob`. */
bool blob_load(struct blob_coder *coder, struct blob_store *store, uint32_t number, size_t limit,
               struct error *err);

void blob_coder_free(struct blob_coder *coder);

#define error_damaged(err, ...)                                                                    \
    (error_format(err, ERROR_FAILURE, __VA_ARGS__), error_prefix(err, "the .p file is damaged"))

/* The same, with the name of the store. */
#define blob_damaged(store, err, ...)                                                              \
    ((void)error_damaged(err, __VA_ARGS__), error_prefix(err, "%s", (store)->name))

#endif
