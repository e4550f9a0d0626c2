/* Packet headers. */
#include "read/memtrace/packet.h"

#define MAGIC 0xC1FC1FC1
#define SWAPPED_MAGIC 0xC11FFCC1

bool packet_has_magic(const uint8_t *data, size_t size)
{
    if (size < 4)
        return false;
    struct cursor cursor = {.at = data, .end = data + size};
    uint64_t magic = cursor_unsigned(&cursor, 4);
    return magic == MAGIC || magic == SWAPPED_MAGIC;
}

const char *packet_describe_relative(const uint8_t *data, size_t size)
{
    enum {
        RESERVED_AT = 24,
        VERSION_END = 30,
        LARGEST_OLD_PACKET = 1 << 24, /* bits */
    };
    if (size < VERSION_END)
        return NULL;
    struct cursor cursor = {.at = data, .end = data + size};
    uint64_t magic = cursor_unsigned(&cursor, 4);
    uint64_t bits = cursor_unsigned(&cursor, 4);
    uint64_t next = cursor_unsigned(&cursor, 4);
    cursor.at = data + RESERVED_AT;
    uint64_t reserved = cursor_unsigned(&cursor, 4);
    uint64_t version = cursor_unsigned(&cursor, 2);

    bool has_swapped_version = reserved == 0 && version > 0 && version % 256 == 0;
    if (magic == SWAPPED_MAGIC && has_swapped_version)
        return "a big-endian memtrace trace";
    /* Such a header gave its packet's size twice, and no version. */
    bool has_two_sizes = bits == next && bits > 0 && bits <= LARGEST_OLD_PACKET;
    bool has_version = reserved == 0 && version > 0 && version <= NEWEST_VERSION;
    if ((magic == MAGIC || magic == SWAPPED_MAGIC) && has_two_sizes && !has_version)
        return "a memtrace trace from before format version 1 (April 2020)";
    return NULL;
}

/* The fields from the pid on, whose layout depends on the version. */
static void read_header_rest(struct cursor *cursor, struct packet *packet)
{
    packet->pid = cursor_unsigned(cursor, 8);
    packet->domain = packet->version >= 3 ? cursor_unsigned(cursor, 2) : 0;
    packet->check.slot = cursor_unsigned(cursor, 2);
    packet->check.next = cursor_unsigned(cursor, 2);
    packet->check.code = cursor_unsigned(cursor, 8);
    packet->first_id = cursor_unsigned(cursor, 8);
    packet->end_id = cursor_unsigned(cursor, 8);
}

static enum packet_result read_header(struct cursor *cursor, struct packet *packet, size_t *size)
{
    const uint8_t *start = cursor->at;
    if (cursor_unsigned(cursor, 4) != MAGIC)
        return cursor->overrun ? PACKET_CUT : PACKET_INVALID;
    uint64_t bits = cursor_unsigned(cursor, 4);
    packet->time = cursor_unsigned(cursor, 8);
    cursor_unsigned(cursor, 8); /* the time of the last event */
    uint64_t reserved = cursor_unsigned(cursor, 4);
    packet->version = cursor_unsigned(cursor, 2);
    if (cursor->overrun)
        return PACKET_CUT;
    if (bits % 8 != 0 || packet->version == 0)
        return PACKET_INVALID;
    if (packet->version > NEWEST_VERSION)
        return reserved == 0 && packet->version <= UINT8_MAX ? PACKET_NEWER : PACKET_INVALID;
    read_header_rest(cursor, packet);
    if (cursor->overrun)
        return PACKET_CUT;
    *size = bits / 8;
    return *size < (size_t)(cursor->at - start) ? PACKET_INVALID : PACKET_READ;
}

enum packet_result packet_read(struct input *input, struct packet *packet)
{
    size_t available;
    packet->offset = input_offset(input);
    const uint8_t *data = input_peek(input, LONGEST_HEADER, &available);
    if (available == 0)
        return PACKET_END;

    size_t size;
    struct cursor header = {.at = data, .end = data + available};
    enum packet_result result = read_header(&header, packet, &size);
    if (result != PACKET_READ)
        return result;
    size_t header_size = (size_t)(header.at - data);

    packet->start = input_peek(input, size, &available);
    if (available < size)
        return PACKET_CUT;
    packet->events =
        (struct cursor){.at = packet->start + header_size, .end = packet->start + size};
    input_skip(input, size);
    return PACKET_READ;
}
