/* Fills an empty table, numbering its rows from 0:
 *
 *     struct inserter rows = insert_begin(db, TABLE_EVENTS);
 *     insert_real(&rows, 2.5);
 *     insert_text(&rows, "loaded");
 *     insert_end_row(&rows);
 *     return insert_finish(&rows, err);
 *
 * The number of values and their types are asserted against the table's definition. A failure is
 * kept for insert_finish(). */
#ifndef CACHE_INSERT_H
#define CACHE_INSERT_H

#include <stdint.h>

#include "cache/schema.h"

#define INSERT_COLUMN_LIMIT 16

struct inserter {
    sqlite3_stmt *statement;
    int status;
    int64_t next_id;
    char types[INSERT_COLUMN_LIMIT]; /* the first letter of each column's type, without the id's */
    int column_count;
    int given; /* values of the present row */
};

struct inserter insert_begin(sqlite3 *db, enum table table);

/* Each gives the next column its value. Text and blobs must last until the end of the row. */
void insert_integer(struct inserter *rows, int64_t value);
void insert_optional(struct inserter *rows, int64_t value); /* NULL for one below 0 */
void insert_real(struct inserter *rows, double value);
void insert_text(struct inserter *rows, const char *text); /* may be NULL */
void insert_blob(struct inserter *rows, const void *data, size_t size);

void insert_end_row(struct inserter *rows);
bool insert_finish(struct inserter *rows, struct error *err);

#endif
