#include "base/blobs.h"

#include <string.h>
#include <zstd.h>

#define USUAL_LEVEL 1
#define HASTY_LEVEL (-5)

struct blob_store *blob_store_hold(struct blob_store *store)
{
    store->users++;
    return store;
}

void blob_store_release(struct blob_store *store)
{
    if (store && --store->users == 0)
        store->close(store);
}

bool blob_compress(struct blob_coder *coder, const void *bytes, size_t size, size_t least,
                   struct error *err)
{
    if (!coder->compressor)
        coder->compressor = ZSTD_createCCtx();
    byte_list *blob = &coder->blob;
    blob->count = 0;
    if (!coder->compressor || !array_reserve(blob, ZSTD_compressBound(size) + least))
        return error_memory(err);

    ZSTD_CCtx_setParameter(coder->compressor, ZSTD_c_compressionLevel,
                           coder->is_hasty ? HASTY_LEVEL : USUAL_LEVEL);
    ZSTD_CCtx_setParameter(coder->compressor, ZSTD_c_checksumFlag, 1);
    size_t frame = ZSTD_compress2(coder->compressor, blob->items, blob->capacity, bytes, size);
    if (ZSTD_isError(frame))
        return error_memory(err);
    blob->count = frame < least ? least : frame;
    memset(blob->items + frame, 0, blob->count - frame);
    return true;
}

bool blob_expand(struct blob_coder *coder, const void *blob, size_t size, size_t limit,
                 struct error *err)
{
    unsigned long long content = ZSTD_getFrameContentSize(blob, size);
    if (content > limit)
        return error_damaged(err, "a blob has no sound header");
    size_t frame = ZSTD_findFrameCompressedSize(blob, size);
    if (ZSTD_isError(frame))
        return error_damaged(err, "a blob does not unpack");

    if (!coder->expander)
        coder->expander = ZSTD_createDCtx();
    byte_list *bytes = &coder->bytes;
    bytes->count = 0;
    if (!coder->expander || !array_reserve(bytes, content + BLOB_SLACK))
        return error_memory(err);
    if (ZSTD_decompressDCtx(coder->expander, bytes->items, content, blob, frame) != content)
        return error_damaged(err, "a blob does not unpack");
    bytes->count = content;
    memset(bytes->items + content, 0, BLOB_SLACK);
    return true;
}

bool blob_load(struct blob_coder *coder, struct blob_store *store, uint32_t number, size_t limit,
               struct error *err)
{
    if (!store->get(store, number, &coder->blob, err))
        return false;
    if (!blob_expand(coder, coder->blob.items, coder->blob.count, limit, err))
        return error_prefix(err, "%s", store->name);
    return true;
}

void blob_coder_free(struct blob_coder *coder)
{
    ZSTD_freeCCtx(coder->compressor);
    ZSTD_freeDCtx(coder->expander);
    array_free(&coder->blob);
    array_free(&coder->bytes);
    *coder = (struct blob_coder){0};
}
