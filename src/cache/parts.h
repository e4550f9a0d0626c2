/* The large parts of a profile, to and from packed columns. What is read is checked against the
 * rest of the profile, so that the engine can trust every index in it. */
#ifndef CACHE_PARTS_H
#define CACHE_PARTS_H

#include "cache/columns.h"
#include "model/profile.h"

bool parts_pack(struct profile *profile, packed_rows *rows, struct error *err);

/* The parts that hold the index of a log. */
#define LOG_PARTS 4
void parts_of_log(const struct block_log *log, struct part parts[LOG_PARTS]);

/* Whether the cache is that of a trace. */
bool parts_have_log(sqlite3 *db, bool *has_log, struct error *err);

/* What is wanted at once: the ticks or the index of the log, the function entries, and how many
 * trees there are. A log gets this store. */
bool parts_read_first(sqlite3 *db, struct blob_store *blobs, struct profile *profile,
                      struct error *err);

/* For a profile_loader. The tree that a part refers to must be loaded before it. */
bool parts_read(sqlite3 *db, struct profile *profile, enum profile_part part, size_t index,
                struct error *err);

#endif
