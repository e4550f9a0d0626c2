#include "cache/scan.h"

#include <stdint.h>
#include <stdio.h>

static bool visit_rows(sqlite3_stmt *row, const char *table, row_visitor *visit, void *context,
                       struct error *err)
{
    for (int64_t id = 0;; id++) {
        int status = sqlite3_step(row);
        if (status == SQLITE_DONE)
            return true;
        if (status != SQLITE_ROW)
            return schema_succeeded(status, err);
        if (sqlite3_column_int64(row, 0) != id)
            return error_damaged(err, "a row of the table %s is missing", table);
        if (!visit(context, row, err))
            return false;
    }
}

/* `text` is bound if it is not NULL. */
static bool scan(sqlite3 *db, enum table table, const char *columns, const char *text,
                 row_visitor *visit, void *context, struct error *err)
{
    const char *name = schema_tables[table].name;
    struct sql sql;
    snprintf(sql.text, sizeof sql.text, "SELECT %s FROM %s NOT INDEXED", columns, name);
    sqlite3_stmt *row = NULL;
    int status = sqlite3_prepare_v2(db, sql.text, -1, &row, NULL);
    if (status == SQLITE_OK && text)
        status = sqlite3_bind_text(row, 1, text, -1, SQLITE_STATIC);
    bool ok = schema_succeeded(status, err) && visit_rows(row, name, visit, context, err);
    /* A value that could not be fetched for want of memory looks like NULL. */
    if (sqlite3_errcode(db) == SQLITE_NOMEM)
        ok = error_memory(err);
    sqlite3_finalize(row);
    return ok;
}

bool scan_table(sqlite3 *db, enum table table, row_visitor *visit, void *context, struct error *err)
{
    return scan(db, table, "*", NULL, visit, context, err);
}

bool scan_part(sqlite3 *db, const char *part, row_visitor *visit, void *context, struct error *err)
{
    return scan(db, TABLE_COLUMNS, "id, part, items, CASE part WHEN ? THEN data END", part, visit,
                context, err);
}
