/* Packed columns: arrays of structs, stored field by field as compressed varints in the rows of
 * the `columns` table. A row for each item would cost more than reading the profile again. */
#ifndef CACHE_COLUMNS_H
#define CACHE_COLUMNS_H

#include <stdint.h>

#include "base/array.h"
#include "cache/schema.h"

enum column_coding {
    CODING_PLAIN,
    CODING_STEPS,    /* the difference from the item before */
    CODING_OPTIONAL, /* the same for 32-bit values, many of which are UINT32_MAX for "none" */
    CODING_TIME,     /* doubles, exactly */
};

struct column {
    size_t offset, width; /* of the field */
    enum column_coding coding;
};

struct layout {
    size_t item_size;
    size_t column_count;
    struct column columns[8];
};

#define COLUMN(type, field, coding)                                                                \
    {                                                                                              \
        offsetof(type, field), sizeof(((type *)0)->field), coding                                  \
    }

extern const struct layout node_layout, change_layout, span_layout, time_layout, address_layout;
extern const struct layout chunk_entry_layout, fates_entry_layout, stretch_entry_layout,
    stack_layout;

struct part {
    char name[32];
    const struct layout *layout;
    void *items;
    size_t count;
    /* For items that are stored in another form: writes that of `count` of them, from `first`. */
    void (*convert)(const void *items, size_t first, size_t count, void *stored);
};

struct packed_row {
    struct part part;
    size_t index; /* of its slice */
    uint8_t *blob;
    size_t blob_size;
};

/* Rows that are ready for the table. Packing needs no database, so it can go on while the other
 * tables are written. */
typedef ARRAY(struct packed_row) packed_rows;

/* Fills an empty list with the rows of these parts. */
bool columns_pack(const struct part *parts, size_t count, packed_rows *rows, struct error *err);

/* Adds them to a table that has so many rows already. */
bool columns_insert(sqlite3 *db, const packed_rows *rows, int64_t row_count, struct error *err);
void packed_rows_free(packed_rows *rows);

/* Sets the `items`, for the caller to free, and the `count` of a part whose name and layout are
 * given. The blobs are checked, but not what the values mean. */
bool columns_read(sqlite3 *db, struct part *part, struct error *err);

#endif
