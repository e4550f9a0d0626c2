#include "record/packets.h"

#include <assert.h>
#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "base/names.h"
#include "base/output.h"
#include "base/varint.h"

#define USUAL_PACKET_SIZE (64 << 10) /* what a cut or a damaged byte can cost */

static void store_number(char *place, uint32_t number)
{
    uint32_t little = htole32(number);
    memcpy(place, &little, sizeof little);
}

static void close_packet(struct packets *packets)
{
    if (!packets->has_open_packet || packets->bytes.failed)
        return;
    char *head = packets->bytes.data + packets->packet_start;
    size_t size = packets->bytes.size - packets->packet_start - PACKET_HEAD_SIZE;
    assert(size > 0 && size <= PACKET_SIZE_LIMIT);
    store_number(head, size);
    store_number(head + 4, crc32(0, (const Bytef *)head + PACKET_HEAD_SIZE, size));
    packets->has_open_packet = false;
}

static void open_packet(struct packets *packets)
{
    if (!packets->has_head) {
        char head[RECORDING_HEAD_SIZE] = RECORDING_MAGIC;
        store_number(head + RECORDING_MAGIC_SIZE, RECORDING_VERSION);
        buffer_append(&packets->bytes, head, sizeof head);
        packets->has_head = true;
    }
    packets->packet_start = packets->bytes.size;
    buffer_append(&packets->bytes, (char[PACKET_HEAD_SIZE]){0}, PACKET_HEAD_SIZE);
    packets->has_open_packet = true;
}

void packets_begin(struct packets *packets, enum record_kind kind)
{
    if (packets->has_open_packet && packets->bytes.size - packets->packet_start > USUAL_PACKET_SIZE)
        close_packet(packets);
    if (!packets->has_open_packet)
        open_packet(packets);
    packets_put(packets, kind);
}

void packets_put(struct packets *packets, uint64_t number)
{
    uint8_t bytes[VARINT_LIMIT + 1];
    buffer_append(&packets->bytes, bytes, varint_put(bytes, number) - bytes);
}

void packets_put_text(struct packets *packets, const char *text)
{
    size_t size = strnlen(text, NAME_LIMIT);
    packets_put(packets, size);
    buffer_append(&packets->bytes, text, size);
}

bool packets_flush(struct packets *packets, int fd, struct error *err)
{
    close_packet(packets);
    if (packets->bytes.failed)
        return error_memory(err);
    if (!output_write_all(fd, packets->bytes.data, packets->bytes.size))
        return error_errno(err, "cannot write");
    buffer_clear(&packets->bytes);
    return true;
}

void packets_free(struct packets *packets)
{
    buffer_free(&packets->bytes);
}
