/* One chunk of packed columns, to and from its blob. docs/cache.md has the format. */
#ifndef CACHE_PACKING_H
#define CACHE_PACKING_H

#include "cache/columns.h"

#define CHUNK_ITEMS ((size_t)1 << 16) /* few enough to stay in the processor's cache */

/* A blob is padded to have a byte for this many items, so that a small file cannot unpack to a huge
 * array. */
#define ITEMS_PER_BYTE 16

struct chunk {
    const struct layout *layout;
    uint8_t *items;
    size_t count;
    uint8_t *blob; /* owned by the chunk */
    size_t blob_size;
};

bool chunk_pack(struct chunk *chunk, struct error *err);
bool chunk_unpack(const struct chunk *chunk, struct error *err);

#endif
