/* A part is cut into slices, a row for each, which are packed and unpacked on all cores. */
#include "cache/columns.h"

#include <string.h>

#include "base/parallel.h"
#include "cache/insert.h"
#include "cache/packing.h"
#include "cache/scan.h"

typedef ARRAY(struct slice) slice_list;

static void free_slices(slice_list *slices)
{
    for (size_t i = 0; i < slices->count; i++)
        free(slices->items[i].blob);
    array_free(slices);
}

static bool unpack_job(void *slices, size_t index, struct error *err)
{
    return slice_unpack((struct slice *)slices + index, err);
}

/* An empty part has one empty slice, so that a part without rows is known to be lost. */
static size_t count_slices(size_t items)
{
    return items ? (items - 1) / SLICE_ITEMS + 1 : 1;
}

static struct slice slice_of(const struct part *part, size_t index)
{
    size_t first = index * SLICE_ITEMS, left = part->count - first;
    return (struct slice){
        .layout = part->layout,
        .items = part->items ? (uint8_t *)part->items + first * part->layout->item_size : NULL,
        .count = left < SLICE_ITEMS ? left : SLICE_ITEMS,
    };
}

static bool pack_job(void *rows, size_t index, struct error *err)
{
    struct packed_row *row = (struct packed_row *)rows + index;
    struct slice slice = slice_of(&row->part, row->index);
    void *converted = NULL;
    if (row->part.convert && slice.count) {
        slice.items = converted = malloc(slice.count * slice.layout->item_size);
        if (!converted)
            return error_memory(err);
        row->part.convert(row->part.items, row->index * SLICE_ITEMS, slice.count, converted);
    }
    bool ok = slice_pack(&slice, err);
    free(converted);
    row->blob = slice.blob;
    row->blob_size = slice.blob_size;
    return ok;
}

bool columns_pack(const struct part *parts, size_t count, packed_rows *rows, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count_slices(parts[i].count); j++)
            if (!array_push(rows, (struct packed_row){.part = parts[i], .index = j}))
                return error_memory(err);
    return parallel_run(pack_job, rows->items, rows->count, err);
}

bool columns_insert(sqlite3 *db, const packed_rows *rows, int64_t row_count, struct error *err)
{
    struct inserter inserter = insert_begin(db, TABLE_COLUMNS);
    inserter.next_id = row_count;
    for (size_t i = 0; i < rows->count; i++) {
        const struct packed_row *row = &rows->items[i];
        insert_text(&inserter, row->part.name);
        insert_integer(&inserter, (int64_t)row->part.count);
        insert_blob(&inserter, row->blob, row->blob_size);
        insert_end_row(&inserter);
    }
    return insert_finish(&inserter, err);
}

void packed_rows_free(packed_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        free(rows->items[i].blob);
    array_free(rows);
}

struct reading {
    struct part *part;
    slice_list slices;
};

/* The columns are id, part, items and data. */
static bool take_slice(void *context, sqlite3_stmt *row, struct error *err)
{
    struct reading *reading = context;
    struct part *part = reading->part;
    const char *name = (const char *)sqlite3_column_text(row, 1);
    if (!name || strcmp(name, part->name) != 0)
        return true;
    size_t count = (size_t)sqlite3_column_int64(row, 2), index = reading->slices.count;
    if ((index && count != part->count) || index >= count_slices(count))
        return error_damaged(err, "the rows of %s disagree", part->name);
    part->count = count;

    struct slice slice = slice_of(part, index);
    const void *blob = sqlite3_column_blob(row, 3);
    slice.blob_size = sqlite3_column_bytes(row, 3);
    if (!blob || slice.blob_size < slice.count / ITEMS_PER_BYTE)
        return error_damaged(err, "a blob of %s is too short for its count", part->name);
    if (!array_reserve(&reading->slices, 1) || !(slice.blob = malloc(slice.blob_size + 1)))
        return error_memory(err);
    memcpy(slice.blob, blob, slice.blob_size);
    reading->slices.items[reading->slices.count++] = slice;
    return true;
}

static bool unpack(struct part *part, slice_list *slices, struct error *err)
{
    if (slices->count != count_slices(part->count))
        return error_damaged(err, "rows of %s are missing", part->name);
    part->items = array_new(part->count, part->layout->item_size);
    if (!part->items)
        return error_memory(err);
    for (size_t i = 0; i < slices->count; i++)
        slices->items[i].items = slice_of(part, i).items;
    if (parallel_run(unpack_job, slices->items, slices->count, err))
        return true;
    free(part->items);
    part->items = NULL;
    return false;
}

bool columns_read(sqlite3 *db, struct part *part, struct error *err)
{
    struct reading reading = {.part = part};
    part->items = NULL;
    part->count = 0;
    bool ok =
        scan_part(db, part->name, take_slice, &reading, err) && unpack(part, &reading.slices, err);
    free_slices(&reading.slices);
    return ok;
}
