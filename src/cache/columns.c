/* A part is cut into chunks, a row for each, which are packed and unpacked on all cores. */
#include "cache/columns.h"

#include <string.h>

#include "base/parallel.h"
#include "cache/insert.h"
#include "cache/packing.h"
#include "cache/scan.h"

typedef ARRAY(struct chunk) chunk_list;

static void free_chunks(chunk_list *chunks)
{
    for (size_t i = 0; i < chunks->count; i++)
        free(chunks->items[i].blob);
    array_free(chunks);
}

static bool unpack_job(void *chunks, size_t index, struct error *err)
{
    return chunk_unpack((struct chunk *)chunks + index, err);
}

/* An empty part has one empty chunk, so that a part without rows is known to be lost. */
static size_t count_chunks(size_t items)
{
    return items ? (items - 1) / CHUNK_ITEMS + 1 : 1;
}

static struct chunk chunk_of(const struct part *part, size_t index)
{
    size_t first = index * CHUNK_ITEMS, left = part->count - first;
    return (struct chunk){
        .layout = part->layout,
        .items = part->items ? (uint8_t *)part->items + first * part->layout->item_size : NULL,
        .count = left < CHUNK_ITEMS ? left : CHUNK_ITEMS,
    };
}

static bool pack_job(void *rows, size_t index, struct error *err)
{
    struct packed_row *row = (struct packed_row *)rows + index;
    struct chunk chunk = chunk_of(&row->part, row->index);
    void *converted = NULL;
    if (row->part.convert && chunk.count) {
        chunk.items = converted = malloc(chunk.count * chunk.layout->item_size);
        if (!converted)
            return error_memory(err);
        row->part.convert(row->part.items, row->index * CHUNK_ITEMS, chunk.count, converted);
    }
    bool ok = chunk_pack(&chunk, err);
    free(converted);
    row->blob = chunk.blob;
    row->blob_size = chunk.blob_size;
    return ok;
}

bool columns_pack(const struct part *parts, size_t count, packed_rows *rows, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count_chunks(parts[i].count); j++)
            if (!array_push(rows, (struct packed_row){.part = parts[i], .index = j}))
                return error_memory(err);
    return parallel_run(pack_job, rows->items, rows->count, err);
}

bool columns_insert(sqlite3 *db, const packed_rows *rows, struct error *err)
{
    struct inserter inserter = insert_begin(db, TABLE_COLUMNS);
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
    chunk_list chunks;
};

/* The columns are id, part, items and data. */
static bool take_chunk(void *context, sqlite3_stmt *row, struct error *err)
{
    struct reading *reading = context;
    struct part *part = reading->part;
    const char *name = (const char *)sqlite3_column_text(row, 1);
    if (!name || strcmp(name, part->name) != 0)
        return true;
    size_t count = (size_t)sqlite3_column_int64(row, 2), index = reading->chunks.count;
    if ((index && count != part->count) || index >= count_chunks(count))
        return schema_damaged(err, "the rows of %s disagree", part->name);
    part->count = count;

    struct chunk chunk = chunk_of(part, index);
    const void *blob = sqlite3_column_blob(row, 3);
    chunk.blob_size = sqlite3_column_bytes(row, 3);
    if (!blob || chunk.blob_size < chunk.count / ITEMS_PER_BYTE)
        return schema_damaged(err, "a blob of %s is too short for its count", part->name);
    if (!array_reserve(&reading->chunks, 1) || !(chunk.blob = malloc(chunk.blob_size + 1)))
        return error_memory(err);
    memcpy(chunk.blob, blob, chunk.blob_size);
    reading->chunks.items[reading->chunks.count++] = chunk;
    return true;
}

static bool unpack(struct part *part, chunk_list *chunks, struct error *err)
{
    if (chunks->count != count_chunks(part->count))
        return schema_damaged(err, "rows of %s are missing", part->name);
    part->items = array_new(part->count, part->layout->item_size);
    if (!part->items)
        return error_memory(err);
    for (size_t i = 0; i < chunks->count; i++)
        chunks->items[i].items = chunk_of(part, i).items;
    if (parallel_run(unpack_job, chunks->items, chunks->count, err))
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
        scan_part(db, part->name, take_chunk, &reading, err) && unpack(part, &reading.chunks, err);
    free_chunks(&reading.chunks);
    return ok;
}
