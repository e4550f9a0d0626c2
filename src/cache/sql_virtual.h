/* Shows the tables of sql_tables.h to SQLite. */
#ifndef CACHE_SQL_VIRTUAL_H
#define CACHE_SQL_VIRTUAL_H

#include <sqlite3.h>

#include "model/profile.h"

/* Adds the tables, which load their parts of the profile when first read. Returns SQLite's code. */
int sql_virtual_create(sqlite3 *db, struct profile *profile);

#endif
