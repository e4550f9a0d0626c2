/* Puts the events of several domains in order of time, and otherwise of the file.
 *
 * Each domain writes its own packets, whenever they are full. So the last packet of a file can hold
 * its first event, and no part of the order is certain before the end. The events therefore wait in
 * a scratch store, in runs that are each in order, and the runs are merged. */
#ifndef READ_MEMTRACE_SORTER_H
#define READ_MEMTRACE_SORTER_H

#include "model/log/writer.h"

struct sorter;

/* It holds the store. NULL on failure. */
struct sorter *sorter_new(struct blob_store *store, struct error *err);
void sorter_free(struct sorter *sorter);

/* Adds the event that a domain reported next. The block has had it already, and its ticks count the
 * events in the order of the file. */
bool sorter_add(struct sorter *sorter, uint16_t domain, const struct block *block,
                enum block_event event, struct error *err);

/* Writes all events so far to an empty log. More may be added afterwards. */
bool sorter_write(struct sorter *sorter, struct log_writer *writer, struct error *err);

#endif
