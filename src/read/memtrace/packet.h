/* A trace is a run of packets, each a header and whole events. */
#ifndef READ_MEMTRACE_PACKET_H
#define READ_MEMTRACE_PACKET_H

#include "read/input.h"
#include "read/memtrace/cursor.h"

#define NEWEST_VERSION 3
#define LONGEST_HEADER 68
#define NO_CHECK 0xFFFF

/* An event starts with 32 bits: its kind, above the low bits of its time. */
#define EVENT_TIME_BITS 25

enum event_kind {
    EVENT_INFO,
    EVENT_LOCATION,
    EVENT_ALLOC,
    EVENT_PROMOTE,
    EVENT_COLLECT,
    EVENT_SMALL_ALLOC = 100, /* plus a length of 1 to SMALL_ALLOC_LIMIT words */
};
#define SMALL_ALLOC_LIMIT 16

/* What one slot of the backtrace cache must hold before the packet's events. */
struct cache_check {
    uint16_t slot; /* or NO_CHECK */
    uint16_t next;
    uint64_t code;
};

struct packet {
    uint64_t offset; /* in the file */
    const uint8_t *start;
    struct cursor events;
    uint64_t time; /* microseconds since the Unix epoch */
    uint64_t pid;
    uint16_t version, domain;
    struct cache_check check;
    uint64_t first_id, end_id; /* of its allocations */
};

enum packet_result {
    PACKET_READ,
    PACKET_END,     /* the file ends where the last packet did */
    PACKET_CUT,     /* it ends inside this one */
    PACKET_INVALID, /* these bytes are not a packet header */
    PACKET_NEWER,   /* they are one of a version that is not known */
};

/* Whether the bytes start with the magic number of the Common Trace Format, in either order. */
bool packet_has_magic(const uint8_t *data, size_t size);

/* What the bytes are the start of, if that is a kind of memtrace trace that no release of memtrace
 * writes: "a big-endian memtrace trace". Otherwise NULL. */
const char *packet_describe_relative(const uint8_t *data, size_t size);

/* Consumes a packet, which stays valid until the next call. `offset` is always set. */
enum packet_result packet_read(struct input *input, struct packet *packet);

/* Where in the file the packet's cursor is. */
static inline uint64_t packet_position(const struct packet *packet)
{
    return packet->offset + (uint64_t)(packet->events.at - packet->start);
}

#endif
