/* The database of one cache, which is also the store of a trace's blobs. */
#ifndef CACHE_FILE_H
#define CACHE_FILE_H

#include <pthread.h>
#include <sys/stat.h>

#include "base/blobs.h"
#include "cache/schema.h"

/* It is closed by releasing its store. */
struct cache_file {
    struct blob_store store;
    char *name;
    pthread_mutex_t lock; /* guards the rest */
    sqlite3 *db;
    sqlite3_stmt *insertion; /* of a blob; made when first needed */
    uint32_t blob_count;     /* that were put */
    int fd;                  /* owned; -1 for a temporary database */
    bool is_watched;         /* others may overwrite the file */
    struct stat opened;      /* of a file that is watched */
};

/* One that has no database yet. NULL on failure. */
struct cache_file *cache_file_new(const char *name, struct error *err);

/* For a caller that has read from the database, whether or not that worked: fails if the file is no
 * longer what was opened. */
bool cache_file_check_unchanged(const struct cache_file *file, struct error *err);

/* For a caller that has failed to write to the database: if that was the system's refusal, the
 * error gets the file's name and the cause. It is always false. */
bool cache_file_explain(const struct cache_file *file, struct error *err);

#endif
