/* The part of writing that a copy of a profile needs too. */
#ifndef CACHE_WRITE_H
#define CACHE_WRITE_H

#include "cache/file.h"
#include "model/profile.h"

/* Fills the other tables of a cache that has been created, and commits it. */
bool cache_write_all_but_blobs(struct cache_file *file, struct profile *profile, struct error *err);

#endif
