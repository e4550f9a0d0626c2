/* SQLite on an open file instead of a path. An output has no name until it is complete, and a file
 * that is being read must stay the same one when its name is given to another. */
#ifndef CACHE_DESCRIPTOR_H
#define CACHE_DESCRIPTOR_H

#include <sqlite3.h>
#include <stdbool.h>

/* As sqlite3_open_v2(). The descriptor stays the caller's, and must outlast the database. Nothing
 * is locked or synced, and no file beside it is read or made. One that is written needs its journal
 * turned off. */
int descriptor_open_database(int fd, bool writes, sqlite3 **db);

#endif
