/* The `.p` file: a finished profile in one SQLite database. docs/cache.md has the format. */
#ifndef CACHE_CACHE_H
#define CACHE_CACHE_H

#include "model/profile.h"

/* Whether these first bytes are those of an SQLite database. */
bool cache_probe(const uint8_t *head, size_t size);

/* The bytes of a cache file. */
struct cache_image {
    void *data;
    size_t size;
};

bool cache_build(struct profile *profile, struct cache_image *image, struct error *err);
void cache_image_free(struct cache_image *image);

/* Opens a cache read-only. The large parts are loaded, and checked, by profile_need(). */
struct profile *cache_open(const char *path, struct error *err);

/* The same from a copy of these bytes. */
struct profile *cache_open_memory(const void *data, size_t size, struct error *err);

/* A profile with the same content that shares nothing with this one, and may outlive it. Other
 * threads may query the original meanwhile. */
struct profile *cache_copy(struct profile *profile, struct error *err);

#endif
