/* The formats that a .p file may have, and the way from each to the present one.
 *
 * The rest of src/cache/ reads only the present format. An older file is copied to a temporary
 * database, and the copy is upgraded one format at a time. The user's file is never changed. */
#ifndef CACHE_VERSIONS_H
#define CACHE_VERSIONS_H

#include "cache/schema.h"

struct cache_format {
    const struct table_definition *tables;
    size_t table_count;
    /* Turns a database that has exactly these tables into one of the next format. Their content is
     * not checked yet. NULL for the present format. */
    bool (*upgrade)(sqlite3 *db, struct error *err);
};

/* Format N is at N - 1. */
extern const struct cache_format cache_formats[CACHE_VERSION];

/* Makes a database that may come from anyone safe to read, and refuses it unless it is a cache in
 * one of these formats. If that is not the last, `*db` is closed and replaced by an upgraded copy.
 * The caller closes `*db`, also after a failure. */
bool versions_admit(sqlite3 **db, const struct cache_format *formats, int format_count,
                    bool *is_copy, struct error *err);

#endif
