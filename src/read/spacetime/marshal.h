/* OCaml's marshalled values, item by item. A value is a header and a body; the body lists its items
 * in prefix order, so a block's fields follow it. Nothing here builds objects: see graph.h. */
#ifndef READ_SPACETIME_MARSHAL_H
#define READ_SPACETIME_MARSHAL_H

#include <string.h>

#include "base/byte_order.h"
#include "read/input.h"

/* For the few functions that every item of a large file passes through. */
#define HOT static inline __attribute__((always_inline))

#define MARSHAL_ZERO 0x40   /* the integer 0 */
#define MARSHAL_ITEM_MAX 17 /* bytes, without a string's text */

/* Keeps a count of words, times 64, within 64 bits. */
#define MARSHAL_COUNT_LIMIT (INT64_C(1) << 56)

enum item_kind {
    ITEM_INTEGER,
    ITEM_BLOCK,
    ITEM_SHARED, /* an object seen before */
    ITEM_STRING,
    ITEM_FLOAT,
    ITEM_INT64,
    ITEM_UNKNOWN,
};

struct item {
    enum item_kind kind;
    unsigned tag; /* of a block */
    union {
        int64_t integer;
        uint64_t size;     /* of a block, in fields, or of a string, in bytes: only a claim */
        uint64_t distance; /* back to a shared object; 1 is the latest */
        uint64_t bits;     /* of a float or a 64-bit integer */
    };
};

/* A place in one value. Start from a zeroed one with `input` set. */
struct marshal {
    struct input *input;             /* NULL for a body that is all in memory */
    const uint8_t *start, *at, *end; /* the part of the body that is at hand */
    uint64_t start_offset;           /* of `start`, in the file */
    uint64_t end_offset;             /* where the header says that the body ends */
    uint64_t objects;                /* how many have begun */
    /* After a failure: the bytes were at fault, not a limit or memory, so what came before them
     * can still be shown. */
    bool damaged;
    bool cut; /* the fault is that the file ended */
};

/* The size of the header that these bytes start with, or 0 if they hold no whole header. */
size_t marshal_header(const uint8_t *bytes, size_t size, uint64_t *body_size);

/* Reads the next value's header. The input is then at the body. */
bool marshal_open(struct marshal *m, struct error *err);

/* Moves the input past the body, however much of it was read. */
bool marshal_close(struct marshal *m, struct error *err);

/* Reports damage unless all of the body was read. */
bool marshal_expect_end(struct marshal *m, struct error *err);

/* A cursor on a body in memory, which came from `offset` in the file. */
struct marshal marshal_in_memory(const uint8_t *body, size_t size, uint64_t offset);

static inline uint64_t marshal_offset(const struct marshal *m)
{
    return m->start_offset + (uint64_t)(m->at - m->start);
}

/* Each is false. They report damage at the current place. */
void marshal_format_damage(struct marshal *m, struct error *err, const char *format, ...)
    PRINTF_LIKE(3, 4);
#define marshal_damage(m, err, ...) (marshal_format_damage(m, err, __VA_ARGS__), error_false())
#define marshal_unexpected(m, what, err) marshal_damage(m, err, "expected %s", what)
bool marshal_cut(struct marshal *m, struct error *err);

/* A big-endian number of 1 to 8 bytes. */
HOT uint64_t marshal_number(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return from_big_endian_64(number) >> (64 - 8 * size);
}

/* For marshal_decode(): the codes that are rare in the bulk of a file. */
const uint8_t *marshal_decode_rare(const uint8_t *at, struct item *item);

/* Decodes one item from at least MARSHAL_ITEM_MAX bytes, and returns where it ends. A pointer into
 * the middle of a block counts as the block. */
HOT const uint8_t *marshal_decode(const uint8_t *at, struct item *item)
{
    if (*at == 0x11)
        at += 5;
    unsigned code = *at++;
    if (code >= 0x80) {
        *item = (struct item){ITEM_BLOCK, code & 15, .size = code >> 4 & 7};
        return at;
    }
    if (code >= MARSHAL_ZERO) {
        *item = (struct item){ITEM_INTEGER, .integer = code - MARSHAL_ZERO};
        return at;
    }
    switch (code) {
    case 0x00:
        *item = (struct item){ITEM_INTEGER, .integer = (int8_t)*at};
        return at + 1;
    case 0x01:
        *item = (struct item){ITEM_INTEGER, .integer = (int16_t)marshal_number(at, 2)};
        return at + 2;
    case 0x02:
        *item = (struct item){ITEM_INTEGER, .integer = (int32_t)marshal_number(at, 4)};
        return at + 4;
    case 0x03:
        *item = (struct item){ITEM_INTEGER, .integer = (int64_t)marshal_number(at, 8)};
        return at + 8;
    case 0x04:
        *item = (struct item){ITEM_SHARED, .distance = *at};
        return at + 1;
    case 0x05:
        *item = (struct item){ITEM_SHARED, .distance = marshal_number(at, 2)};
        return at + 2;
    case 0x06:
        *item = (struct item){ITEM_SHARED, .distance = marshal_number(at, 4)};
        return at + 4;
    case 0x08:
        *item = (struct item){ITEM_BLOCK, at[3], .size = marshal_number(at, 4) >> 10};
        return at + 4;
    default: {
        struct item rare; /* apart, so that the caller's item can stay in registers */
        at = marshal_decode_rare(at - 1, &rare);
        *item = rare;
        return at;
    }
    }
}

/* For marshal_next(): the next item, when few bytes are at hand. */
bool marshal_next_near_end(struct marshal *m, struct item *item, struct error *err);

/* The next item. It may be ITEM_UNKNOWN. A string must be followed by marshal_text(). */
HOT bool marshal_next(struct marshal *m, struct item *item, struct error *err)
{
    if (m->end - m->at >= MARSHAL_ITEM_MAX) {
        m->at = marshal_decode(m->at, item);
    } else {
        struct item last;
        if (!marshal_next_near_end(m, &last, err))
            return false;
        *item = last;
    }
    m->objects += item->kind == ITEM_BLOCK ? item->size > 0 : item->kind >= ITEM_STRING;
    return true;
}

/* The bytes of the string that was just begun, valid until the next call. NULL on failure, which
 * includes a string past NAME_LIMIT. */
const char *marshal_text(struct marshal *m, uint64_t size, struct error *err);

/* The number, from 0, of the object that a shared item stands for. */
HOT bool marshal_shared(struct marshal *m, uint64_t distance, uint64_t *object, struct error *err)
{
    *object = m->objects - distance;
    return (distance && distance <= m->objects) ||
           marshal_damage(m, err, "a reference to an object that does not exist");
}

/* The next item, which must be of a certain kind; `what` names it in the message if it is not. */

/* An integer from 0 and below `limit`. */
HOT bool marshal_count(struct marshal *m, int64_t limit, int64_t *count, const char *what,
                       struct error *err)
{
    struct item item;
    if (!marshal_next(m, &item, err))
        return false;
    *count = item.integer;
    if (item.kind != ITEM_INTEGER || item.integer < 0 || item.integer >= limit)
        return marshal_unexpected(m, what, err);
    return true;
}

/* A block of `size` fields or, as at the end of a list, the integer 0. */
HOT bool marshal_optional(struct marshal *m, size_t size, bool *present, const char *what,
                          struct error *err)
{
    struct item item;
    if (!marshal_next(m, &item, err))
        return false;
    *present = item.kind == ITEM_BLOCK;
    if (item.kind == ITEM_BLOCK && item.size == size)
        return true;
    if (item.kind == ITEM_INTEGER && item.integer == 0)
        return true;
    return marshal_unexpected(m, what, err);
}

bool marshal_block(struct marshal *m, size_t size, const char *what, struct error *err);

/* A float that is a possible number of seconds. */
bool marshal_time(struct marshal *m, double *time, struct error *err);

#endif
