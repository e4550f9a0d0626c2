/* Reads the rows of a table. Their ids must count from 0, so even a damaged table ends. */
#ifndef CACHE_SCAN_H
#define CACHE_SCAN_H

#include "cache/schema.h"

typedef bool row_visitor(void *context, sqlite3_stmt *row, struct error *err);

bool scan_table(sqlite3 *db, enum table table, row_visitor *visit, void *context,
                struct error *err);

/* The same for the table `columns`, with NULL in place of the blobs of other parts than this. */
bool scan_part(sqlite3 *db, const char *part, row_visitor *visit, void *context, struct error *err);

#endif
