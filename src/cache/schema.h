/* The cache's tables. For src/cache/ alone, which is the only place that knows SQLite. */
#ifndef CACHE_SCHEMA_H
#define CACHE_SCHEMA_H

#include <sqlite3.h>

#include "model/profile.h"

#define CACHE_APPLICATION_ID 0x50564557 /* "PVEW" */
#define CACHE_VERSION 1

/* A new database in memory that holds the profile's ordinary tables, with the names that its
 * frames have now, and an empty `columns` table. NULL on failure. */
sqlite3 *schema_create(const struct profile *profile, struct error *err);

#endif
