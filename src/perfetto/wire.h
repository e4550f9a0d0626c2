/* Protocol buffer encoding, into memory. A zeroed wire is empty. Running out of memory is
 * remembered in `failed`, so that one check at the end is enough. */
#ifndef PFTRACE_WIRE_H
#define PFTRACE_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WIRE_VARINT_LIMIT 10 /* bytes */

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
};

struct wire {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

static inline bool wire_grow(struct wire *wire, size_t extra)
{
    size_t capacity = 2 * (wire->size + extra) + 64;
    uint8_t *data = extra < SIZE_MAX / 4 - wire->size ? realloc(wire->data, capacity) : NULL;
    if (!data) {
        wire->failed = true;
        return false;
    }
    wire->data = data;
    wire->capacity = capacity;
    return true;
}

static inline bool wire_reserve(struct wire *wire, size_t extra)
{
    return (wire->data && wire->capacity - wire->size >= extra) || wire_grow(wire, extra);
}

/* Returns the number of bytes stored. */
static inline size_t wire_store_varint(uint8_t *bytes, uint64_t value)
{
    size_t size = 0;
    for (; value > 0x7f; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    return size;
}

/* A number with no field of its own: an item of a packed list. */
static inline void wire_varint(struct wire *wire, uint64_t value)
{
    if (wire_reserve(wire, WIRE_VARINT_LIMIT))
        wire->size += wire_store_varint(wire->data + wire->size, value);
}

static inline void wire_key(struct wire *wire, unsigned field, enum wire_type type)
{
    wire_varint(wire, field << 3 | type);
}

/* A negative number goes as its two's complement. */
static inline void wire_number(struct wire *wire, unsigned field, uint64_t value)
{
    wire_key(wire, field, WIRE_VARINT);
    wire_varint(wire, value);
}

static inline void wire_fixed64(struct wire *wire, unsigned field, uint64_t value)
{
    wire_key(wire, field, WIRE_FIXED64);
    if (wire_reserve(wire, 8))
        for (int shift = 0; shift < 64; shift += 8)
            wire->data[wire->size++] = (uint8_t)(value >> shift);
}

static inline void wire_double(struct wire *wire, unsigned field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    wire_fixed64(wire, field, bits);
}

static inline void wire_float(struct wire *wire, unsigned field, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    wire_key(wire, field, WIRE_FIXED32);
    if (wire_reserve(wire, 4))
        for (int shift = 0; shift < 32; shift += 8)
            wire->data[wire->size++] = (uint8_t)(bits >> shift);
}

static inline void wire_bytes(struct wire *wire, unsigned field, const void *data, size_t size)
{
    wire_key(wire, field, WIRE_BYTES);
    wire_varint(wire, size);
    if (size && wire_reserve(wire, size)) {
        memcpy(wire->data + wire->size, data, size);
        wire->size += size;
    }
}

static inline void wire_text(struct wire *wire, unsigned field, const char *text)
{
    wire_bytes(wire, field, text, strlen(text));
}

/* Starts a message or a packed list. Returns where its content starts, for wire_close(). */
static inline size_t wire_open(struct wire *wire, unsigned field)
{
    wire_key(wire, field, WIRE_BYTES);
    wire_varint(wire, 0);
    return wire->size;
}

/* Fills in the length. One byte was left for it, so a long content moves up. */
static inline void wire_close(struct wire *wire, size_t start)
{
    if (wire->failed || !wire_reserve(wire, WIRE_VARINT_LIMIT))
        return;
    size_t size = wire->size - start;
    if (size < 0x80) {
        wire->data[start - 1] = (uint8_t)size;
        return;
    }
    uint8_t length[WIRE_VARINT_LIMIT];
    size_t width = wire_store_varint(length, size);
    memmove(wire->data + start - 1 + width, wire->data + start, size);
    memcpy(wire->data + start - 1, length, width);
    wire->size += width - 1;
}

static inline void wire_free(struct wire *wire)
{
    free(wire->data);
    *wire = (struct wire){0};
}

#endif
