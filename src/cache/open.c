/* Opening a cache, which may come from anyone. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "cache/cache.h"
#include "cache/descriptor.h"
#include "cache/file.h"
#include "cache/parts.h"
#include "cache/read_tables.h"
#include "cache/versions.h"
#include "cache/write.h"
#include "model/log/log.h"

bool cache_probe(const uint8_t *head, size_t size)
{
    static const char magic[] = "SQLite format 3";
    return size >= sizeof magic && memcmp(head, magic, sizeof magic) == 0;
}

static bool load_part(void *context, struct profile *profile, enum profile_part part, size_t index,
                      struct error *err)
{
    struct cache_file *file = context;
    if (!cache_file_check_unchanged(file, err))
        return false;
    pthread_mutex_lock(&file->lock);
    bool ok = parts_read(file->db, profile, part, index, err);
    pthread_mutex_unlock(&file->lock);
    return cache_file_check_unchanged(file, err) && ok;
}

static void close_cache(void *context)
{
    struct cache_file *file = context;
    blob_store_release(&file->store);
}

/* Takes over the file. A trace's blobs are in `blobs`. */
static struct profile *read_small_parts(struct cache_file *file, struct blob_store *blobs,
                                        struct error *err)
{
    struct profile *profile = profile_new(err);
    if (!profile) {
        close_cache(file);
        return NULL;
    }
    profile->loader = (struct profile_loader){load_part, close_cache, file, file->name};
    bool ok = parts_read_first(file->db, blobs, profile, err);
    if (ok)
        ok = cache_read_tables(file->db, profile, err);
    if (!cache_file_check_unchanged(file, err) || !ok) {
        profile_free(profile);
        return NULL;
    }
    profile_derive_traits(profile);
    return profile;
}

static bool open_database(struct cache_file *file, struct error *err)
{
    if (file->fd < 0 || fstat(file->fd, &file->opened) != 0)
        return error_set(err, "%s", strerror(errno));
    if (!schema_succeeded(descriptor_open_database(file->fd, false, &file->db), err))
        return false;
    bool is_copy;
    bool ok = versions_admit(&file->db, cache_formats, CACHE_VERSION, &is_copy, err);
    if (!cache_file_check_unchanged(file, err) || !ok)
        return false;
    if (is_copy)
        file->is_watched = false;
    return true;
}

/* Takes over the file, whose descriptor has just been opened. */
static struct profile *open_file(struct cache_file *file, struct error *err)
{
    if (!open_database(file, err)) {
        close_cache(file);
        return NULL;
    }
    return read_small_parts(file, &file->store, err);
}

struct profile *cache_open(const char *path, struct error *err)
{
    struct cache_file *file = cache_file_new(path, err);
    if (!file)
        return NULL;
    file->is_watched = true;
    file->fd = open(path, O_RDONLY | O_CLOEXEC);
    return open_file(file, err);
}

struct profile *cache_open_descriptor(int fd, const char *name, struct error *err)
{
    struct cache_file *file = cache_file_new(name, err);
    if (!file)
        return NULL;
    file->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return open_file(file, err);
}

struct profile *cache_copy(struct profile *profile, struct error *err)
{
    struct cache_file *file = (struct cache_file *)cache_create_scratch(err);
    if (!file)
        return NULL;
    if (!cache_write_all_but_blobs(file, profile, err)) {
        close_cache(file);
        return NULL;
    }
    return read_small_parts(file, profile->log ? profile->log->store : NULL, err);
}
