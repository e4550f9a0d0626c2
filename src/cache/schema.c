#include "cache/schema.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A stored cache is compared with this text, so any change to it is a new CACHE_VERSION. */
static const struct {
    const char *name, *columns;
} tables[] = {
    [TABLE_PROFILE] = {"profile", "format TEXT, time_unit TEXT, complete INT, duration REAL, "
                                  "sample_rate REAL, word_bytes INT, peak_tick INT, has_spans INT"},
    [TABLE_PROPERTIES] = {"properties", "key TEXT, value TEXT, is_json INT"},
    [TABLE_WARNINGS] = {"warnings", "text TEXT"},
    [TABLE_EVENTS] = {"events", "time REAL, name TEXT"},
    [TABLE_SNAPSHOTS] = {"snapshots", "tick INT, time REAL"},
    [TABLE_METRICS] = {"metrics", "name TEXT, unit TEXT, kind INT, source INT, scale REAL, "
                                  "tree INT, final INT"},
    [TABLE_TOTALS] = {"totals", "metric TEXT, snapshot INT, value INT"},
    [TABLE_COUNTERS] = {"counters", "name TEXT, unit TEXT, snapshot INT, value INT"},
    [TABLE_FRAMES] = {"frames",
                      "address INT, entry INT, symbol TEXT, name TEXT, caller INT, flags INT"},
    [TABLE_POSITIONS] = {"positions", "frame INT, depth INT, function TEXT, file TEXT, line INT, "
                                      "first_column INT, end_column INT"},
    [TABLE_TRACKS] = {"tracks", "name TEXT"},
    [TABLE_COLORS] = {"colors", "name TEXT"},
    [TABLE_COLUMNS] = {"columns", "part TEXT, items INT, data BLOB"},
};

struct sql {
    char text[320];
};

static struct sql definition(size_t table)
{
    struct sql sql;
    snprintf(sql.text, sizeof sql.text, "CREATE TABLE %s (id INTEGER PRIMARY KEY, %s)",
             tables[table].name, tables[table].columns);
    return sql;
}

void schema_report(int status, struct error *err)
{
    if (status == SQLITE_NOMEM || status == SQLITE_IOERR_NOMEM)
        error_memory(err);
    else if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR)
        schema_damaged(err, "%s", sqlite3_errstr(status));
    else
        error_set(err, "SQLite: %s", sqlite3_errstr(status));
}

static bool succeeded(int status, struct error *err)
{
    if (status != SQLITE_OK)
        schema_report(status, err);
    return status == SQLITE_OK;
}

sqlite3 *schema_create_empty(struct error *err)
{
    struct sql setup;
    snprintf(setup.text, sizeof setup.text,
             "PRAGMA journal_mode = OFF; PRAGMA application_id = %d; PRAGMA user_version = %d",
             CACHE_APPLICATION_ID, CACHE_VERSION);
    sqlite3 *db = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int status = sqlite3_open_v2(":memory:", &db, flags, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_exec(db, setup.text, NULL, NULL, NULL);
    for (size_t i = 0; status == SQLITE_OK && i < COUNT_OF(tables); i++)
        status = sqlite3_exec(db, definition(i).text, NULL, NULL, NULL);
    if (succeeded(status, err))
        return db;
    sqlite3_close(db);
    return NULL;
}

/* The first column of a query's first row; 0 if it has none. `text` is bound if it is not NULL. */
static bool ask(sqlite3 *db, const char *sql, const char *text, int *answer, struct error *err)
{
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    if (status == SQLITE_OK && text)
        status = sqlite3_bind_text(statement, 1, text, -1, SQLITE_STATIC);
    if (status == SQLITE_OK)
        status = sqlite3_step(statement);
    *answer = status == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_finalize(statement);
    return status == SQLITE_ROW || status == SQLITE_DONE || succeeded(status, err);
}

bool schema_check(sqlite3 *db, struct error *err)
{
    int application, version, found;
    if (!ask(db, "PRAGMA application_id", NULL, &application, err) ||
        !ask(db, "PRAGMA user_version", NULL, &version, err))
        return false;
    if (application != CACHE_APPLICATION_ID)
        return error_set(err, "this is an SQLite database, but not one of profview's");
    if (version > CACHE_VERSION)
        return error_set(err,
                         "a newer profview wrote this .p file (format %d; this one reads up to "
                         "%d): upgrade, or process the profile again",
                         version, CACHE_VERSION);
    if (version != CACHE_VERSION)
        return schema_damaged(err, "there is no format %d", version);
    /* A view or a generated column in a table's place could compute for ever. */
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!ask(db, "SELECT 1 FROM sqlite_schema WHERE sql = ?", definition(i).text, &found, err))
            return false;
        if (!found)
            return schema_damaged(err, "the table %s is missing or changed", tables[i].name);
    }
    return true;
}

struct inserter schema_inserter(sqlite3 *db, enum table table)
{
    static const char marks[] = "?,?,?,?,?,?,?,?,?,?,?,?";
    int count = 2;
    for (const char *c = tables[table].columns; *c; c++)
        count += *c == ',';
    struct sql sql;
    struct error ignored;
    int rows;
    snprintf(sql.text, sizeof sql.text, "SELECT count(*) FROM %s", tables[table].name);
    if (!ask(db, sql.text, NULL, &rows, &ignored))
        return (struct inserter){.status = SQLITE_NOMEM};
    snprintf(sql.text, sizeof sql.text, "INSERT INTO %s VALUES (%.*s)", tables[table].name,
             2 * count - 1, marks);
    struct inserter inserter = {.next_id = rows};
    inserter.status = sqlite3_prepare_v2(db, sql.text, -1, &inserter.statement, NULL);
    return inserter;
}

static int bind(sqlite3_stmt *statement, int index, char type, va_list *values)
{
    if (type == 'r')
        return sqlite3_bind_double(statement, index, va_arg(*values, double));
    if (type == 't')
        return sqlite3_bind_text(statement, index, va_arg(*values, const char *), -1,
                                 SQLITE_STATIC);
    if (type == 'b') {
        const void *data = va_arg(*values, const void *);
        return sqlite3_bind_blob64(statement, index, data, va_arg(*values, size_t), SQLITE_STATIC);
    }
    int64_t number = va_arg(*values, int64_t);
    return type == 'n' && number < 0 ? sqlite3_bind_null(statement, index)
                                     : sqlite3_bind_int64(statement, index, number);
}

void schema_insert(struct inserter *inserter, const char *types, ...)
{
    if (inserter->status != SQLITE_OK)
        return;
    va_list values;
    va_start(values, types);
    int status = sqlite3_bind_int64(inserter->statement, 1, inserter->next_id++);
    for (int i = 0; status == SQLITE_OK && types[i]; i++)
        status = bind(inserter->statement, i + 2, types[i], &values);
    va_end(values);
    if (status == SQLITE_OK)
        status = sqlite3_step(inserter->statement);
    inserter->status = status == SQLITE_DONE ? sqlite3_reset(inserter->statement) : status;
}

bool schema_insert_done(struct inserter *inserter, struct error *err)
{
    sqlite3_finalize(inserter->statement);
    return succeeded(inserter->status, err);
}

/* `text` is bound if it is not NULL. */
static bool scan(sqlite3 *db, enum table table, const char *columns, const char *text,
                 row_visitor *visit, void *context, struct error *err)
{
    struct sql sql;
    snprintf(sql.text, sizeof sql.text, "SELECT %s FROM %s NOT INDEXED", columns,
             tables[table].name);
    sqlite3_stmt *row = NULL;
    int status = sqlite3_prepare_v2(db, sql.text, -1, &row, NULL);
    if (status == SQLITE_OK && text)
        status = sqlite3_bind_text(row, 1, text, -1, SQLITE_STATIC);
    bool ok = succeeded(status, err);
    for (int64_t id = 0; ok && (status = sqlite3_step(row)) == SQLITE_ROW; id++)
        ok = sqlite3_column_int64(row, 0) == id
                 ? visit(context, row, err)
                 : schema_damaged(err, "a row of the table %s is missing", tables[table].name);
    ok = ok && (status == SQLITE_DONE || succeeded(status, err));
    /* A value that could not be fetched for want of memory looks like NULL. */
    if (sqlite3_errcode(db) == SQLITE_NOMEM)
        ok = error_memory(err);
    sqlite3_finalize(row);
    return ok;
}

bool schema_scan(sqlite3 *db, enum table table, row_visitor *visit, void *context,
                 struct error *err)
{
    return scan(db, table, "*", NULL, visit, context, err);
}

bool schema_scan_part(sqlite3 *db, const char *part, row_visitor *visit, void *context,
                      struct error *err)
{
    return scan(db, TABLE_COLUMNS, "id, part, items, CASE part WHEN ? THEN data END", part, visit,
                context, err);
}
