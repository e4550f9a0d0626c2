/* Opening a cache, which may come from anyone. */
#include <string.h>

#include "base/buffer.h"
#include "cache/cache.h"
#include "cache/parts.h"
#include "cache/read_tables.h"
#include "cache/versions.h"

struct open_cache {
    sqlite3 *db;
    char *path; /* for errors that come later; NULL for a cache in memory */
};

bool cache_probe(const uint8_t *head, size_t size)
{
    static const char magic[] = "SQLite format 3";
    return size >= sizeof magic && memcmp(head, magic, sizeof magic) == 0;
}

static bool load_part(void *context, struct profile *profile, enum profile_part part, size_t index,
                      struct error *err)
{
    struct open_cache *cache = context;
    return parts_read(cache->db, profile, part, index, err);
}

static void close_cache(void *context)
{
    struct open_cache *cache = context;
    sqlite3_close(cache->db);
    free(cache->path);
    free(cache);
}

static bool read_small_parts(struct open_cache *cache, struct profile *profile, struct error *err)
{
    if (!versions_admit(&cache->db, cache_formats, CACHE_VERSION, err))
        return false;
    if (!parts_read_first(cache->db, profile, err))
        return false;
    return cache_read_tables(cache->db, profile, err);
}

/* Takes over the database; `status` is the result of opening it. */
static struct profile *load(sqlite3 *db, int status, const char *path, struct error *err)
{
    struct profile *profile = profile_new(err);
    struct open_cache *cache = profile ? calloc(1, sizeof *cache) : NULL;
    if (!cache) {
        error_memory(err);
        sqlite3_close(db);
        profile_free(profile);
        return NULL;
    }
    *cache = (struct open_cache){db, path ? strdup(path) : NULL};
    profile->loader = (struct profile_loader){load_part, close_cache, cache, cache->path};
    if (!schema_succeeded(status, err) || !read_small_parts(cache, profile, err)) {
        profile_free(profile);
        return NULL;
    }
    return profile;
}

/* "immutable" keeps SQLite from locking the file, and from reading or making any file beside it. */
static void append_uri(struct buffer *uri, const char *path)
{
    buffer_puts(uri, path[0] == '/' ? "file://" : "file:./");
    for (const char *c = path; *c; c++) {
        if (strchr("%?#", *c))
            buffer_printf(uri, "%%%02X", *c);
        else
            buffer_putc(uri, *c);
    }
    buffer_puts(uri, "?immutable=1");
}

struct profile *cache_open(const char *path, struct error *err)
{
    struct buffer uri = {0};
    append_uri(&uri, path);
    sqlite3 *db = NULL;
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    int status = uri.failed ? SQLITE_NOMEM : sqlite3_open_v2(uri.data, &db, flags, NULL);
    buffer_free(&uri);
    return load(db, status, path, err);
}

struct profile *cache_open_memory(const void *data, size_t size, struct error *err)
{
    sqlite3 *db = NULL;
    int status =
        sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    unsigned char *copy = status == SQLITE_OK ? sqlite3_malloc64(size + 1) : NULL;
    if (copy) {
        memcpy(copy, data, size);
        status = sqlite3_deserialize(db, "main", copy, (sqlite3_int64)size, (sqlite3_int64)size,
                                     SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY);
    }
    return load(db, copy ? status : SQLITE_NOMEM, NULL, err);
}
