#include "cache/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"

#define BLOB_SIZE_LIMIT (1 << 30)

bool cache_file_check_unchanged(const struct cache_file *file, struct error *err)
{
    if (!file->is_watched)
        return true;
    struct stat now;
    if (fstat(file->fd, &now) != 0)
        return error_errno(err, "cannot read the file");
    if (now.st_size == file->opened.st_size && system_same_write_time(&now, &file->opened))
        return true;
    return error_set(err, "the file was overwritten after it was opened: open it again");
}

bool cache_file_explain(const struct cache_file *file, struct error *err)
{
    int cause = 0;
    if (sqlite3_errcode(file->db) == SQLITE_FULL)
        cause = ENOSPC;
    else if (sqlite3_errcode(file->db) == SQLITE_CANTOPEN)
        cause = sqlite3_system_errno(file->db);
    else
        sqlite3_file_control(file->db, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    if (cause == 0)
        return false;
    if (file->fd >= 0)
        return error_set(err, "cannot write %s: %s", file->name, strerror(cause));
    return error_set(err,
                     "cannot write a temporary file: %s; set TMPDIR to a folder that has room for "
                     "half the size of the trace",
                     strerror(cause));
}

static int insert_blob_row(struct cache_file *file, const byte_list *blob)
{
    int status = SQLITE_OK;
    if (!file->insertion)
        status = sqlite3_prepare_v2(file->db, "INSERT INTO blobs VALUES (?, ?)", -1,
                                    &file->insertion, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_bind_int64(file->insertion, 1, file->blob_count);
    if (status == SQLITE_OK)
        status = sqlite3_bind_blob64(file->insertion, 2, blob->items, blob->count, SQLITE_STATIC);
    if (status != SQLITE_OK)
        return status;
    sqlite3_step(file->insertion);
    return sqlite3_reset(file->insertion);
}

static bool put_blob(struct blob_store *store, const byte_list *blob, struct error *err)
{
    struct cache_file *file = (struct cache_file *)store;
    pthread_mutex_lock(&file->lock);
    bool ok = schema_succeeded(insert_blob_row(file, blob), err);
    if (ok) {
        file->blob_count++;
        store->size += (int64_t)blob->count;
    } else {
        cache_file_explain(file, err);
    }
    pthread_mutex_unlock(&file->lock);
    return ok;
}

static bool read_blob(sqlite3_blob *handle, byte_list *blob, struct error *err)
{
    int size = sqlite3_blob_bytes(handle);
    if (size > BLOB_SIZE_LIMIT)
        return error_damaged(err, "a blob is past the limit of 1 GiB");
    blob->count = 0;
    if (!array_reserve(blob, size + 1))
        return error_memory(err);
    blob->count = size;
    return schema_succeeded(sqlite3_blob_read(handle, blob->items, size, 0), err);
}

static bool get_blob(struct blob_store *store, uint32_t number, byte_list *blob, struct error *err)
{
    struct cache_file *file = (struct cache_file *)store;
    pthread_mutex_lock(&file->lock);
    sqlite3_blob *handle = NULL;
    int status = sqlite3_blob_open(file->db, "main", "blobs", "data", number, false, &handle);
    bool ok = status == SQLITE_ERROR ? error_damaged(err, "blob %u is missing", number)
                                     : schema_succeeded(status, err);
    if (ok)
        ok = read_blob(handle, blob, err);
    sqlite3_blob_close(handle);
    pthread_mutex_unlock(&file->lock);

    if (!cache_file_check_unchanged(file, err) || !ok)
        return error_prefix(err, "%s", file->name);
    return true;
}

static void close_file(struct blob_store *store)
{
    struct cache_file *file = (struct cache_file *)store;
    sqlite3_finalize(file->insertion);
    sqlite3_close(file->db);
    if (file->fd >= 0)
        close(file->fd);
    pthread_mutex_destroy(&file->lock);
    free(file->name);
    free(file);
}

struct cache_file *cache_file_new(const char *name, struct error *err)
{
    struct cache_file *file = calloc(1, sizeof *file);
    char *copy = strdup(name);
    if (!file || !copy) {
        free(file);
        free(copy);
        error_memory(err);
        return NULL;
    }
    file->store = (struct blob_store){put_blob, get_blob, close_file, copy, .users = 1};
    file->name = copy;
    file->fd = -1;
    pthread_mutex_init(&file->lock, NULL);
    return file;
}
