/* Format 1, which kept all of a trace's blocks in one array and the times of its ticks in another.
 */
#ifndef CACHE_FORMAT_1_H
#define CACHE_FORMAT_1_H

#include "cache/schema.h"

/* Adds the table of blobs, and writes a trace's blocks to it as a log. */
bool format_1_upgrade(sqlite3 *db, struct error *err);

#endif
