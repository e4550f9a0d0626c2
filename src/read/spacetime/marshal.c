/* OCaml's marshalled values: headers, the window on a body, and the rare items. */
#include "read/spacetime/marshal.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/names.h"

#define MAGIC_SMALL 0x8495A6BE
#define MAGIC_LARGE 0x8495A6BF /* for a body of 4 GiB or more */
#define HEADER_SMALL 20
#define HEADER_LARGE 32
#define TIME_LIMIT 1e12 /* seconds; a program may pass its own clock, such as the date */

void marshal_format_damage(struct marshal *m, struct error *err, const char *format, ...)
{
    char cause[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    m->damaged = true;
    error_format(err, ERROR_FAILURE, "byte %" PRIu64 ": %s", marshal_offset(m), cause);
}

/* Forgets the bytes at hand. */
static void follow_input(struct marshal *m)
{
    m->start = m->at = m->end = (const uint8_t *)"";
    m->start_offset = input_offset(m->input);
}

bool marshal_cut(struct marshal *m, struct error *err)
{
    input_skip(m->input, UINT64_MAX >> 1);
    follow_input(m);
    m->cut = true;
    return marshal_damage(m, err, "the file ends early");
}

size_t marshal_header(const uint8_t *bytes, size_t size, uint64_t *body_size)
{
    if (size >= HEADER_SMALL && marshal_number(bytes, 4) == MAGIC_SMALL) {
        *body_size = marshal_number(bytes + 4, 4);
        return HEADER_SMALL;
    }
    if (size >= HEADER_LARGE && marshal_number(bytes, 4) == MAGIC_LARGE) {
        *body_size = marshal_number(bytes + 8, 8);
        return HEADER_LARGE;
    }
    return 0;
}

bool marshal_open(struct marshal *m, struct error *err)
{
    *m = (struct marshal){.input = m->input};
    follow_input(m);
    size_t available;
    uint64_t body_size;
    const uint8_t *bytes = input_peek(m->input, HEADER_LARGE, &available);
    size_t header_size = marshal_header(bytes, available, &body_size);
    if (!header_size && available < HEADER_LARGE)
        return marshal_cut(m, err);
    if (!header_size || body_size > INT64_MAX / 2)
        return marshal_unexpected(m, "the header of a marshalled value", err);
    input_skip(m->input, header_size);
    follow_input(m);
    m->end_offset = m->start_offset + body_size;
    return true;
}

bool marshal_close(struct marshal *m, struct error *err)
{
    uint64_t rest = m->end_offset - input_offset(m->input);
    if (input_skip(m->input, rest) < rest)
        return marshal_cut(m, err);
    follow_input(m);
    return true;
}

bool marshal_expect_end(struct marshal *m, struct error *err)
{
    if (marshal_offset(m) != m->end_offset)
        return marshal_damage(m, err, "a value ends before its stated length");
    return true;
}

struct marshal marshal_in_memory(const uint8_t *body, size_t size, uint64_t offset)
{
    return (struct marshal){.start = body,
                            .at = body,
                            .end = body + size,
                            .start_offset = offset,
                            .end_offset = offset + size};
}

/* Brings `wanted` bytes to hand, unless the body or the file ends first. */
static void refill(struct marshal *m, size_t wanted)
{
    if (!m->input || (size_t)(m->end - m->at) >= wanted)
        return;
    input_skip(m->input, (uint64_t)(m->at - m->start));
    follow_input(m);
    size_t available;
    const uint8_t *bytes = input_peek(m->input, wanted, &available);
    uint64_t rest = m->end_offset - m->start_offset;
    if (available) {
        m->start = m->at = bytes;
        m->end = bytes + (available < rest ? available : rest);
    }
}

/* Whether the next `size` bytes are there, after a refill. */
static bool require(struct marshal *m, size_t size, struct error *err)
{
    if (size > m->end_offset - marshal_offset(m))
        return marshal_damage(m, err, "a value runs past its stated length");
    return size <= (size_t)(m->end - m->at) || marshal_cut(m, err);
}

static const uint8_t *decode_number(const uint8_t *at, size_t size, enum item_kind kind,
                                    struct item *item)
{
    *item = (struct item){kind, .bits = marshal_number(at, size)};
    return at + size;
}

const uint8_t *marshal_decode_rare(const uint8_t *at, struct item *item)
{
    unsigned code = *at++;
    if (code >= 0x20) {
        *item = (struct item){ITEM_STRING, .size = code - 0x20};
        return at;
    }
    switch (code) {
    case 0x09:
        return decode_number(at, 1, ITEM_STRING, item);
    case 0x0A:
        return decode_number(at, 4, ITEM_STRING, item);
    case 0x15:
        return decode_number(at, 8, ITEM_STRING, item);
    case 0x14:
        return decode_number(at, 8, ITEM_SHARED, item);
    case 0x0B:
        return decode_number(at, 8, ITEM_FLOAT, item);
    case 0x0C:
        *item = (struct item){ITEM_FLOAT, .bits = __builtin_bswap64(marshal_number(at, 8))};
        return at + 8;
    case 0x13:
        *item = (struct item){ITEM_BLOCK, at[7], .size = marshal_number(at, 8) >> 10};
        return at + 8;
    case 0x12:
    case 0x19:
        return decode_number(at + 3, 8, memcmp(at, "_j", 3) == 0 ? ITEM_INT64 : ITEM_UNKNOWN, item);
    default:
        *item = (struct item){.kind = ITEM_UNKNOWN};
        return at;
    }
}

bool marshal_next_near_end(struct marshal *m, struct item *item, struct error *err)
{
    refill(m, MARSHAL_ITEM_MAX);
    uint8_t padded[MARSHAL_ITEM_MAX];
    size_t available = (size_t)(m->end - m->at);
    memset(padded, MARSHAL_ZERO, sizeof padded);
    memcpy(padded, m->at, available < sizeof padded ? available : sizeof padded);
    size_t size = (size_t)(marshal_decode(padded, item) - padded);
    if (!require(m, size, err))
        return false;
    m->at += size;
    return true;
}

const char *marshal_text(struct marshal *m, uint64_t size, struct error *err)
{
    if (size > NAME_LIMIT && size <= m->end_offset - marshal_offset(m)) {
        error_format(err, ERROR_FAILURE,
                     "byte %" PRIu64 ": a name is longer than the limit of %d KiB",
                     marshal_offset(m), NAME_LIMIT / 1024);
        return NULL;
    }
    refill(m, size <= NAME_LIMIT ? size : 0);
    if (!require(m, size, err))
        return NULL;
    m->at += size;
    return (const char *)m->at - size;
}

bool marshal_block(struct marshal *m, size_t size, const char *what, struct error *err)
{
    bool present;
    if (!marshal_optional(m, size, &present, what, err))
        return false;
    if (!present)
        return marshal_unexpected(m, what, err);
    return true;
}

bool marshal_time(struct marshal *m, double *time, struct error *err)
{
    struct item item;
    if (!marshal_next(m, &item, err))
        return false;
    double seconds;
    memcpy(&seconds, &item.bits, sizeof seconds);
    if (item.kind != ITEM_FLOAT || !(fabs(seconds) < TIME_LIMIT))
        return marshal_unexpected(m, "a time", err);
    *time = seconds > 0 ? seconds : 0;
    return true;
}
