/* It is a pipeline whose product is empty slots. The user writes a blob into the slot that it
 * takes, and when that slot comes round again, emptying it is saving the blob. */
#include "base/blob_saver.h"

static bool empty_slot(void *context, size_t slot, bool *last, struct error *err)
{
    (void)last;
    struct blob_saver *saver = context;
    struct unsaved_blob *blob = &saver->slots[slot];
    if (!blob->is_there)
        return true;
    blob->is_there = false;
    if (!blob_compress(&saver->coder, blob->bytes.items, blob->bytes.count, blob->least, err))
        return false;
    return saver->store->put(saver->store, &saver->coder.blob, err);
}

bool blob_saver_add(struct blob_saver *saver, const void *bytes, size_t size, size_t least,
                    uint32_t *number, struct error *err)
{
    if (!saver->is_running) {
        saver->coder.is_hasty = true;
        pipeline_start(&saver->line, empty_slot, saver);
        saver->is_running = true;
    }
    size_t slot;
    if (pipeline_take(&saver->line, &slot, err) != PIPELINE_SLOT)
        return false;
    struct unsaved_blob *blob = &saver->slots[slot];
    blob->bytes.count = 0;
    if (!array_append(&blob->bytes, bytes, size))
        return error_memory(err);
    blob->least = least;
    blob->is_there = true;
    *number = saver->count++;
    return true;
}

static void stop(struct blob_saver *saver)
{
    if (saver->is_running)
        pipeline_stop(&saver->line);
    saver->is_running = false;
}

bool blob_saver_flush(struct blob_saver *saver, struct error *err)
{
    size_t slot;
    for (size_t i = 0; saver->is_running && i < PIPELINE_SLOTS; i++)
        if (pipeline_take(&saver->line, &slot, err) != PIPELINE_SLOT)
            return false;
    stop(saver);
    return true;
}

void blob_saver_free(struct blob_saver *saver)
{
    stop(saver);
    for (size_t i = 0; i < PIPELINE_SLOTS; i++)
        array_free(&saver->slots[i].bytes);
    blob_coder_free(&saver->coder);
}
