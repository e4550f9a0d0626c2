#include "cache/insert.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

/* From "time REAL, name TEXT" it takes R and T. */
static void read_types(struct inserter *rows, const char *columns)
{
    const char *column = columns;
    for (;;) {
        assert(rows->column_count < INSERT_COLUMN_LIMIT);
        const char *type = column + strcspn(column, " ") + 1;
        rows->types[rows->column_count++] = *type;
        const char *comma = strchr(type, ',');
        if (!comma)
            return;
        column = comma + strlen(", ");
    }
}

struct inserter insert_begin(sqlite3 *db, enum table table)
{
    const struct table_definition *definition = &schema_tables[table];
    struct inserter rows = {0};
    read_types(&rows, definition->columns);

    struct sql sql;
    char *end = sql.text + sprintf(sql.text, "INSERT INTO %s VALUES (?", definition->name);
    for (int i = 0; i < rows.column_count; i++)
        end = stpcpy(end, ", ?");
    stpcpy(end, ")");
    rows.status = sqlite3_prepare_v2(db, sql.text, -1, &rows.statement, NULL);
    return rows;
}

/* The number of the next column's parameter. They count from 1, which is the id. */
static int next_column(struct inserter *rows, char type)
{
    assert(rows->given < rows->column_count);
    assert(rows->types[rows->given] == type);
    (void)type;
    rows->given++;
    return rows->given + 1;
}

void insert_integer(struct inserter *rows, int64_t value)
{
    int index = next_column(rows, 'I');
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_bind_int64(rows->statement, index, value);
}

void insert_optional(struct inserter *rows, int64_t value)
{
    if (value >= 0) {
        insert_integer(rows, value);
        return;
    }
    int index = next_column(rows, 'I');
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_bind_null(rows->statement, index);
}

void insert_real(struct inserter *rows, double value)
{
    int index = next_column(rows, 'R');
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_bind_double(rows->statement, index, value);
}

void insert_text(struct inserter *rows, const char *text)
{
    int index = next_column(rows, 'T');
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_bind_text(rows->statement, index, text, -1, SQLITE_STATIC);
}

void insert_blob(struct inserter *rows, const void *data, size_t size)
{
    int index = next_column(rows, 'B');
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_bind_blob64(rows->statement, index, data, size, SQLITE_STATIC);
}

void insert_end_row(struct inserter *rows)
{
    assert(rows->given == rows->column_count);
    rows->given = 0;
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_bind_int64(rows->statement, 1, rows->next_id++);
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_step(rows->statement);
    if (rows->status == SQLITE_DONE)
        rows->status = sqlite3_reset(rows->statement);
}

bool insert_finish(struct inserter *rows, struct error *err)
{
    assert(rows->given == 0);
    sqlite3_finalize(rows->statement);
    return schema_succeeded(rows->status, err);
}
