/* The small parts of a profile, as ordinary tables. */
#ifndef CACHE_WRITE_TABLES_H
#define CACHE_WRITE_TABLES_H

#include "cache/schema.h"
#include "model/profile.h"

/* A new database in memory that holds them, with the names that the frames have now, and an empty
 * `columns` table. NULL on failure. */
sqlite3 *cache_write_tables(const struct profile *profile, struct error *err);

#endif
