/* The automatic caches, under $XDG_CACHE_HOME/profview. They only save time: when one cannot be
 * read or written, the profile is read instead, and nothing is said. */
#ifndef SESSION_STORE_H
#define SESSION_STORE_H

#include <sys/stat.h>

#include "read/reader.h"

/* The profile that was kept for this very file and these options, or NULL. */
struct profile *store_find(const struct stat *file, const struct read_options *options);

/* Keeps a profile, and drops those least recently used while the folder is too large. */
void store_keep(const struct stat *file, const struct read_options *options,
                struct profile *profile);

#endif
