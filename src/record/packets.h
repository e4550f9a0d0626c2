/* Writes a recording's records to its file, in packets. A failure is remembered until the next
 * flush. */
#ifndef RECORD_PACKETS_H
#define RECORD_PACKETS_H

#include <stdint.h>

#include "base/buffer.h"
#include "read/recording/format.h"

/* It starts out zeroed, and may gather records before it has a file. */
struct packets {
    struct buffer bytes; /* not yet written */
    size_t packet_start; /* of the open one's head among those */
    bool has_open_packet, has_head;
};

/* Starts a record, whose fields follow. */
void packets_begin(struct packets *packets, enum record_kind kind);
void packets_put(struct packets *packets, uint64_t number);
void packets_put_text(struct packets *packets, const char *text);

/* Writes all that was gathered. The last record must be whole. */
bool packets_flush(struct packets *packets, int fd, struct error *err);
void packets_free(struct packets *packets);

#endif
