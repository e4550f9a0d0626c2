/* One slice of packed columns, to and from its blob. docs/cache.md has the format. */
#ifndef CACHE_PACKING_H
#define CACHE_PACKING_H

#include "cache/columns.h"

#define SLICE_ITEMS ((size_t)1 << 16) /* few enough to stay in the processor's cache */

/* A blob is padded to have a byte for this many items, so that a small file cannot unpack to a huge
 * array. */
#define ITEMS_PER_BYTE 16

struct slice {
    const struct layout *layout;
    uint8_t *items;
    size_t count;
    uint8_t *blob; /* owned by the slice */
    size_t blob_size;
};

bool slice_pack(struct slice *slice, struct error *err);
bool slice_unpack(const struct slice *slice, struct error *err);

#endif
