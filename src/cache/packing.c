#include "cache/packing.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "model/profile.h"

#define FIELD(type, field, coding)                                                                 \
    {                                                                                              \
        offsetof(type, field), sizeof(((type *)0)->field), coding                                  \
    }

/* In a stored node, `parent` holds its depth. */
const struct layout node_layout = {
    sizeof(struct node),
    2,
    {FIELD(struct node, parent, CODING_STEPS), FIELD(struct node, frame, CODING_PLAIN)},
};
const struct layout change_layout = {
    sizeof(struct change),
    3,
    {FIELD(struct change, tick, CODING_STEPS), FIELD(struct change, node, CODING_STEPS),
     FIELD(struct change, delta, CODING_PLAIN)},
};
const struct layout block_layout = {
    sizeof(struct block),
    8,
    {FIELD(struct block, samples, CODING_PLAIN), FIELD(struct block, length, CODING_PLAIN),
     FIELD(struct block, node, CODING_STEPS), FIELD(struct block, allocated, CODING_STEPS),
     FIELD(struct block, promoted, CODING_OPTIONAL),
     FIELD(struct block, collected, CODING_OPTIONAL), FIELD(struct block, domain, CODING_PLAIN),
     FIELD(struct block, heap, CODING_PLAIN)},
};
const struct layout span_layout = {
    sizeof(struct span),
    5,
    {FIELD(struct span, start, CODING_TIME), FIELD(struct span, end, CODING_TIME),
     FIELD(struct span, node, CODING_PLAIN), FIELD(struct span, track, CODING_PLAIN),
     FIELD(struct span, color, CODING_PLAIN)},
};
const struct layout time_layout = {sizeof(double), 1, {{0, sizeof(double), CODING_TIME}}};
const struct layout address_layout = {sizeof(uint64_t), 1, {{0, sizeof(uint64_t), CODING_STEPS}}};

static uint64_t zigzag(uint64_t value)
{
    return value << 1 ^ -(value >> 63);
}

static uint64_t unzigzag(uint64_t value)
{
    return value >> 1 ^ -(value & 1);
}

static inline uint64_t load(const uint8_t *field, size_t width)
{
    uint64_t wide;
    uint32_t middle;
    uint16_t narrow;
    switch (width) {
    case 8:
        return memcpy(&wide, field, 8), wide;
    case 4:
        return memcpy(&middle, field, 4), middle;
    case 2:
        return memcpy(&narrow, field, 2), narrow;
    default:
        return *field;
    }
}

static inline void store(uint8_t *field, size_t width, uint64_t value)
{
    if (width == 8)
        memcpy(field, &value, 8);
    else if (width == 4)
        memcpy(field, &(uint32_t){(uint32_t)value}, 4);
    else if (width == 2)
        memcpy(field, &(uint16_t){(uint16_t)value}, 2);
    else
        *field = (uint8_t)value;
}

/* Most times are whole microseconds, whose steps are small; the steps of their bits are not. */
static uint64_t to_microseconds(uint64_t bits)
{
    double time;
    memcpy(&time, &bits, sizeof time);
    return time >= 0 && time < 9e9 ? (uint64_t)(int64_t)(time * 1e6 + 0.5) : 0;
}

static uint64_t from_microseconds(uint64_t count)
{
    double time = (double)(int64_t)count / 1e6;
    uint64_t bits;
    memcpy(&bits, &time, sizeof bits);
    return bits;
}

static bool fits_microseconds(const struct chunk *chunk, struct column column)
{
    for (size_t i = 0; i < chunk->count; i++) {
        uint64_t bits = load(chunk->items + i * chunk->layout->item_size + column.offset, 8);
        if (from_microseconds(to_microseconds(bits)) != bits)
            return false;
    }
    return true;
}

/* A frame's number takes one byte or two, in no order that a branch could learn. */
static inline uint8_t *put_varint(uint8_t *out, uint64_t code)
{
    for (; code >= 1 << 14; code >>= 7)
        *out++ = (uint8_t)(code | 0x80);
    unsigned more = code >= 0x80;
    out[0] = (uint8_t)(code | more << 7);
    out[1] = (uint8_t)(code >> 7);
    return out + 1 + more;
}

/* Inlined, so that a caller that gives constants gets a loop without the choices. */
__attribute__((always_inline)) static inline uint8_t *
encode_values(const struct chunk *chunk, struct column column, bool microseconds, uint8_t *out)
{
    const uint8_t *field = chunk->items + column.offset;
    size_t stride = chunk->layout->item_size;
    uint64_t previous = 0;
    bool mostly_small =
        column.width != 4 || column.coding != CODING_PLAIN; /* all but frames and stacks */
    for (size_t left = chunk->count; left; left--, field += stride) {
        uint64_t value = load(field, column.width);
        if (microseconds)
            value = to_microseconds(value);
        uint64_t code = zigzag(value - previous);
        if (column.coding == CODING_OPTIONAL) {
            code = value == UINT32_MAX ? 0 : code + 1;
            previous = code ? value : previous;
        } else if (column.coding != CODING_PLAIN) {
            previous = value;
        }
        if (mostly_small && code < 0x80)
            *out++ = (uint8_t)code;
        else
            out = put_varint(out, code);
    }
    return out;
}

static uint8_t *encode_column(const struct chunk *chunk, struct column column, uint8_t *out)
{
    if (column.coding == CODING_TIME) {
        bool microseconds = fits_microseconds(chunk, column);
        *out++ = microseconds;
        return encode_values(chunk, (struct column){column.offset, 8, CODING_TIME}, microseconds,
                             out);
    }
    if (column.width == 4 && column.coding == CODING_PLAIN)
        return encode_values(chunk, (struct column){column.offset, 4, CODING_PLAIN}, false, out);
    if (column.width == 4 && column.coding == CODING_STEPS)
        return encode_values(chunk, (struct column){column.offset, 4, CODING_STEPS}, false, out);
    if (column.width == 4 && column.coding == CODING_OPTIONAL)
        return encode_values(chunk, (struct column){column.offset, 4, CODING_OPTIONAL}, false, out);
    if (column.width == 8 && column.coding == CODING_PLAIN)
        return encode_values(chunk, (struct column){column.offset, 8, CODING_PLAIN}, false, out);
    return encode_values(chunk, column, false, out);
}

/* The bytes must be followed by a zero, which ends any varint. NULL if they run out. */
__attribute__((always_inline)) static inline const uint8_t *decode_values(const struct chunk *chunk,
                                                                          struct column column,
                                                                          const uint8_t *in,
                                                                          const uint8_t *end)
{
    bool microseconds = column.coding == CODING_TIME && in < end && *in++;
    uint8_t *field = chunk->items + column.offset;
    size_t stride = chunk->layout->item_size;
    uint64_t previous = 0;
    for (size_t left = chunk->count; left; left--, field += stride) {
        if (in >= end)
            return NULL;
        uint64_t code = *in & 0x7F;
        for (unsigned shift = 7; *in++ & 0x80; shift += 7)
            code |= (uint64_t)(*in & 0x7F) << (shift & 63);
        uint64_t value;
        if (column.coding == CODING_PLAIN)
            value = unzigzag(code);
        else if (column.coding == CODING_OPTIONAL)
            value = code ? (previous += unzigzag(code - 1)) : UINT32_MAX;
        else
            value = previous += unzigzag(code);
        store(field, column.width, microseconds ? from_microseconds(value) : value);
    }
    return in;
}

static const uint8_t *decode_column(const struct chunk *chunk, struct column column,
                                    const uint8_t *in, const uint8_t *end)
{
    if (column.width == 4 && column.coding == CODING_PLAIN)
        return decode_values(chunk, (struct column){column.offset, 4, CODING_PLAIN}, in, end);
    if (column.width == 4 && column.coding == CODING_STEPS)
        return decode_values(chunk, (struct column){column.offset, 4, CODING_STEPS}, in, end);
    if (column.width == 8 && column.coding == CODING_PLAIN)
        return decode_values(chunk, (struct column){column.offset, 8, CODING_PLAIN}, in, end);
    return decode_values(chunk, column, in, end);
}

/* A code has at most two bits more than its field, and a varint has seven in a byte. */
static size_t encoded_limit(const struct chunk *chunk)
{
    size_t size = 1; /* put_varint() may write a byte too many */
    for (size_t i = 0; i < chunk->layout->column_count; i++)
        size += 1 + chunk->count * ((8 * chunk->layout->columns[i].width + 2 + 6) / 7);
    return size;
}

static bool compress(struct chunk *chunk, const uint8_t *encoded, size_t size)
{
    size_t room = ZSTD_compressBound(size), least = chunk->count / ITEMS_PER_BYTE;
    ZSTD_CCtx *context = ZSTD_createCCtx();
    chunk->blob = context ? malloc(room) : NULL;
    if (chunk->blob) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        size = ZSTD_compress2(context, chunk->blob, room, encoded, size);
    }
    ZSTD_freeCCtx(context);
    if (!chunk->blob || ZSTD_isError(size))
        return false;
    chunk->blob_size = size < least ? least : size;
    memset(chunk->blob + size, 0, chunk->blob_size - size);
    uint8_t *trimmed = realloc(chunk->blob, chunk->blob_size);
    chunk->blob = trimmed ? trimmed : chunk->blob;
    return true;
}

bool chunk_pack(struct chunk *chunk, struct error *err)
{
    uint8_t *encoded = malloc(encoded_limit(chunk)), *end = encoded;
    if (!encoded)
        return error_memory(err);
    for (size_t i = 0; chunk->count && i < chunk->layout->column_count; i++)
        end = encode_column(chunk, chunk->layout->columns[i], end);
    bool ok = compress(chunk, encoded, end - encoded);
    free(encoded);
    if (!ok)
        return error_memory(err);
    return true;
}

static bool decode(const struct chunk *chunk, uint8_t *encoded, size_t size, struct error *err)
{
    size_t frame = ZSTD_findFrameCompressedSize(chunk->blob, chunk->blob_size);
    size_t got = ZSTD_isError(frame) ? frame : ZSTD_decompress(encoded, size, chunk->blob, frame);
    if (ZSTD_getErrorCode(got) == ZSTD_error_memory_allocation)
        return error_memory(err);
    if (got != size)
        return schema_damaged(err, "a blob does not unpack");
    encoded[size] = 0;
    const uint8_t *in = encoded;
    for (size_t i = 0; in && i < chunk->layout->column_count; i++)
        in = decode_column(chunk, chunk->layout->columns[i], in, encoded + size);
    if (in != encoded + size)
        return schema_damaged(err, "a blob has the wrong number of values");
    return true;
}

bool chunk_unpack(const struct chunk *chunk, struct error *err)
{
    if (!chunk->count)
        return true;
    unsigned long long size = ZSTD_getFrameContentSize(chunk->blob, chunk->blob_size);
    if (size > encoded_limit(chunk))
        return schema_damaged(err, "a blob has no sound header");
    uint8_t *encoded = malloc(size + 1);
    bool ok = encoded ? decode(chunk, encoded, size, err) : error_memory(err);
    free(encoded);
    return ok;
}
