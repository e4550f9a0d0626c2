/* The cache's tables. For src/cache/ alone, which is the only place that knows SQLite. */
#ifndef CACHE_SCHEMA_H
#define CACHE_SCHEMA_H

#include <sqlite3.h>
#include <stddef.h>

#include "base/blobs.h"

#define CACHE_APPLICATION_ID 0x50564557 /* "PVEW" */
#define CACHE_VERSION 2

/* The tables of the present format. */
enum table {
    TABLE_PROFILE,
    TABLE_PROPERTIES,
    TABLE_WARNINGS,
    TABLE_EVENTS,
    TABLE_SNAPSHOTS,
    TABLE_METRICS,
    TABLE_TOTALS,
    TABLE_COUNTERS,
    TABLE_FRAMES,
    TABLE_POSITIONS,
    TABLE_TRACKS,
    TABLE_COLORS,
    TABLE_COLUMNS,
    TABLE_BLOBS,
    TABLE_COUNT,
};

/* Every table also has an `id` that counts from 0, as its first column. */
struct table_definition {
    const char *name;
    const char *columns; /* "time REAL, name TEXT" */
};

extern const struct table_definition schema_tables[TABLE_COUNT];

/* The text of a statement, returned by value. */
struct sql {
    char text[320];
};

/* The CREATE TABLE statement, exactly as a cache must hold it. */
struct sql schema_create_table(const struct table_definition *table);

/* As sqlite3_open_v2(), for an empty database that SQLite keeps in memory or in a temporary file.
 */
int schema_open_temporary(sqlite3 **db);

/* Gives an empty database its tables, in a transaction that is left open. */
bool schema_create(sqlite3 *db, struct error *err);

/* Whether one of SQLite's result codes is SQLITE_OK. If not, it sets the error. */
bool schema_succeeded(int status, struct error *err);

bool schema_execute(sqlite3 *db, const char *sql, struct error *err);

/* The first column of a query's first row; 0 if it has none. `text` is bound if it is not NULL. */
bool schema_ask(sqlite3 *db, const char *sql, const char *text, int *answer, struct error *err);

#endif
