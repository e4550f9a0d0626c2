/* The ordinary tables of a cache, read back into a profile. Nothing in them is trusted. */
#ifndef CACHE_READ_TABLES_H
#define CACHE_READ_TABLES_H

#include "cache/schema.h"
#include "model/profile.h"

/* The profile has its ticks or its log and the roots of its trees, and is otherwise empty. */
bool cache_read_tables(sqlite3 *db, struct profile *profile, struct error *err);

#endif
