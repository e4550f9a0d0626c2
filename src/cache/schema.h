/* The cache's tables. For src/cache/ alone, which is the only place that knows SQLite. */
#ifndef CACHE_SCHEMA_H
#define CACHE_SCHEMA_H

#include <sqlite3.h>

#include "model/profile.h"

#define CACHE_APPLICATION_ID 0x50564557 /* "PVEW" */
#define CACHE_VERSION 1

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
};

/* A new database in memory that holds the profile's ordinary tables, with the names that its
 * frames have now, and an empty `columns` table. NULL on failure. */
sqlite3 *schema_create(const struct profile *profile, struct error *err);

/* A new database in memory whose tables are empty. NULL on failure. */
sqlite3 *schema_create_empty(struct error *err);

/* Refuses a database that is not a cache of this version, with exactly these tables. */
bool schema_check(sqlite3 *db, struct error *err);

/* Adds rows to a table, numbering them on from its last. A failure is kept for
 * schema_insert_done(). */
struct inserter {
    sqlite3_stmt *statement;
    int64_t next_id;
    int status;
};

struct inserter schema_inserter(sqlite3 *db, enum table table);

/* One letter for each column after the id: i takes an int64_t; n the same, where below 0 is NULL;
 * r a double; t a string or NULL; b a pointer and a size_t. */
void schema_insert(struct inserter *inserter, const char *types, ...);
bool schema_insert_done(struct inserter *inserter, struct error *err);

/* Visits a table's rows. Their ids must count from 0, so even a damaged table ends. */
typedef bool row_visitor(void *context, sqlite3_stmt *row, struct error *err);
bool schema_scan(sqlite3 *db, enum table table, row_visitor *visit, void *context,
                 struct error *err);

/* The same for the table `columns`, without reading the blobs of other parts. */
bool schema_scan_part(sqlite3 *db, const char *part, row_visitor *visit, void *context,
                      struct error *err);

/* Sets the error for one of SQLite's result codes. */
void schema_report(int status, struct error *err);

#define schema_damaged(err, ...)                                                                   \
    (error_format(err, ERROR_FAILURE, __VA_ARGS__), error_prefix(err, "the .p file is damaged"))

#endif
