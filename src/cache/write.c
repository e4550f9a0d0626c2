/* A profile into a cache. The database has no journal, and is one transaction from its creation to
 * its end: the file is of no use until it is complete, and base/output.h sees that none is left. */
#include "cache/write.h"

#include <fcntl.h>

#include "base/parallel.h"
#include "cache/cache.h"
#include "cache/descriptor.h"
#include "cache/parts.h"
#include "cache/write_tables.h"
#include "model/log/log.h"

/* `status` is the result of opening the file's database. Takes over the file. */
static struct blob_store *start(struct cache_file *file, int status, struct error *err)
{
    if (schema_succeeded(status, err) && schema_create(file->db, err))
        return &file->store;
    if (file->db)
        cache_file_explain(file, err);
    blob_store_release(&file->store);
    return NULL;
}

struct blob_store *cache_create(int fd, const char *name, struct error *err)
{
    struct cache_file *file = cache_file_new(name, err);
    if (!file)
        return NULL;
    file->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (file->fd < 0) {
        error_errno(err, "cannot write %s", name);
        blob_store_release(&file->store);
        return NULL;
    }
    /* Pages that are only written would push the reader's data out of the processor's cache. */
    int status = descriptor_open_database(file->fd, true, &file->db);
    if (status == SQLITE_OK)
        status = sqlite3_exec(file->db, "PRAGMA cache_size = 32", NULL, NULL, NULL);
    return start(file, status, err);
}

struct blob_store *cache_create_scratch(struct error *err)
{
    struct cache_file *file = cache_file_new("a temporary file", err);
    if (!file)
        return NULL;
    int status = schema_open_temporary(&file->db);
    if (status == SQLITE_OK)
        status = sqlite3_exec(file->db, "PRAGMA cache_size = -8000", NULL, NULL, NULL);
    return start(file, status, err);
}

struct building {
    struct profile *profile;
    sqlite3 *db;
    packed_rows rows;
};

static bool build_half(void *context, size_t half, struct error *err)
{
    struct building *building = context;
    if (half == 0)
        return parts_pack(building->profile, &building->rows, err);
    return cache_write_tables(building->db, building->profile, err);
}

bool cache_write_all_but_blobs(struct cache_file *file, struct profile *profile, struct error *err)
{
    struct building building = {.profile = profile, .db = file->db};
    bool ok = parallel_run(build_half, &building, 2, err);
    if (ok)
        ok = columns_insert(file->db, &building.rows, 0, err);
    if (ok)
        ok = schema_execute(file->db, "COMMIT", err);
    packed_rows_free(&building.rows);
    return ok || cache_file_explain(file, err);
}

/* The blobs keep their numbers. They take the place of any that the cache has. */
static bool copy_blobs(struct cache_file *file, const struct block_log *log, struct error *err)
{
    if (file->blob_count > 0 && !schema_execute(file->db, "DELETE FROM blobs", err))
        return cache_file_explain(file, err);
    file->blob_count = 0;
    byte_list blob = {0};
    size_t count = log->chunks.count + log->fates.count + log->stretches.count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = log->store->get(log->store, i, &blob, err);
        if (ok)
            ok = file->store.put(&file->store, &blob, err);
    }
    array_free(&blob);
    return ok;
}

bool cache_finish(struct blob_store *cache, struct profile *profile, struct error *err)
{
    struct cache_file *file = (struct cache_file *)cache;
    if (profile->log && profile->log->store != cache && !copy_blobs(file, profile->log, err))
        return false;
    return cache_write_all_but_blobs(file, profile, err);
}

bool cache_write(struct profile *profile, int fd, const char *name, struct error *err)
{
    struct blob_store *cache = cache_create(fd, name, err);
    if (!cache)
        return false;
    bool ok = cache_finish(cache, profile, err);
    blob_store_release(cache);
    return ok;
}
