#include "cache/schema.h"

#include <assert.h>
#include <stdio.h>

/* A stored cache is compared with this text, so any change to it is a new CACHE_VERSION. */
const struct table_definition schema_tables[TABLE_COUNT] = {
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
    [TABLE_BLOBS] = {"blobs", "data BLOB"},
};

struct sql schema_create_table(const struct table_definition *table)
{
    struct sql sql;
    int size = snprintf(sql.text, sizeof sql.text, "CREATE TABLE %s (id INTEGER PRIMARY KEY, %s)",
                        table->name, table->columns);
    assert(size < (int)sizeof sql.text);
    (void)size;
    return sql;
}

bool schema_succeeded(int status, struct error *err)
{
    switch (status) {
    case SQLITE_OK:
        return true;
    case SQLITE_NOMEM:
    case SQLITE_IOERR_NOMEM:
        return error_memory(err);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:
        return error_damaged(err, "%s", sqlite3_errstr(status));
    default:
        return error_set(err, "SQLite: %s", sqlite3_errstr(status));
    }
}

bool schema_execute(sqlite3 *db, const char *sql, struct error *err)
{
    return schema_succeeded(sqlite3_exec(db, sql, NULL, NULL, NULL), err);
}

bool schema_create(sqlite3 *db, struct error *err)
{
    struct sql setup;
    snprintf(
        setup.text, sizeof setup.text,
        "PRAGMA journal_mode = OFF; BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
        CACHE_APPLICATION_ID, CACHE_VERSION);
    if (!schema_execute(db, setup.text, err))
        return false;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        if (!schema_execute(db, schema_create_table(&schema_tables[i]).text, err))
            return false;
    return true;
}

int schema_open_temporary(sqlite3 **db)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    return sqlite3_open_v2("", db, flags, NULL);
}

bool schema_ask(sqlite3 *db, const char *sql, const char *text, int *answer, struct error *err)
{
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    if (status == SQLITE_OK && text)
        status = sqlite3_bind_text(statement, 1, text, -1, SQLITE_STATIC);
    if (status == SQLITE_OK)
        status = sqlite3_step(statement);
    *answer = status == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_finalize(statement);
    if (status == SQLITE_ROW || status == SQLITE_DONE)
        return true;
    return schema_succeeded(status, err);
}
