/* The `.p` file: a finished profile in one SQLite database. docs/cache.md has the format. */
#ifndef CACHE_CACHE_H
#define CACHE_CACHE_H

#include "base/blobs.h"
#include "model/profile.h"

/* Whether these first bytes are those of an SQLite database. */
bool cache_probe(const uint8_t *head, size_t size);

/* Starts a cache in an empty file that is open for reading and writing. A reader may put a trace's
 * blobs into it. The name is for errors. NULL on failure. */
struct blob_store *cache_create(int fd, const char *name, struct error *err);

/* The same in a temporary database, which only takes a file when it has grown to some megabytes. */
struct blob_store *cache_create_scratch(struct error *err);

/* Completes a cache with a profile, whose blobs are copied unless they are there already. */
bool cache_finish(struct blob_store *cache, struct profile *profile, struct error *err);

/* Both steps, for a profile that has been read. */
bool cache_write(struct profile *profile, int fd, const char *name, struct error *err);

/* Opens a cache read-only. The large parts are loaded, and checked, when they are needed. If the
 * file has been overwritten by then, that fails. */
struct profile *cache_open(const char *path, struct error *err);

/* The same for a file that nobody overwrites. The descriptor stays the caller's. */
struct profile *cache_open_descriptor(int fd, const char *name, struct error *err);

/* A second profile with the same content, which shares only the blobs of a trace with the first. */
struct profile *cache_copy(struct profile *profile, struct error *err);

#endif
