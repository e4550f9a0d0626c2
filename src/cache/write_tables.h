/* The small parts of a profile, as ordinary tables. */
#ifndef CACHE_WRITE_TABLES_H
#define CACHE_WRITE_TABLES_H

#include "cache/schema.h"
#include "model/profile.h"

/* Fills those tables of a database from schema_create(), with the names that the frames have now.
 */
bool cache_write_tables(sqlite3 *db, const struct profile *profile, struct error *err);

#endif
