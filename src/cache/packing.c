#include "cache/packing.h"

#include <string.h>

#include "base/varint.h"
#include "model/log/log.h"
#include "model/profile.h"

/* In a stored node, `parent` holds its depth. */
const struct layout node_layout = {
    sizeof(struct node),
    2,
    {COLUMN(struct node, parent, CODING_STEPS), COLUMN(struct node, frame, CODING_PLAIN)},
};
const struct layout change_layout = {
    sizeof(struct change),
    3,
    {COLUMN(struct change, tick, CODING_STEPS), COLUMN(struct change, node, CODING_STEPS),
     COLUMN(struct change, delta, CODING_PLAIN)},
};
const struct layout span_layout = {
    sizeof(struct span),
    5,
    {COLUMN(struct span, start, CODING_TIME), COLUMN(struct span, end, CODING_TIME),
     COLUMN(struct span, node, CODING_PLAIN), COLUMN(struct span, track, CODING_PLAIN),
     COLUMN(struct span, color, CODING_PLAIN)},
};
const struct layout time_layout = {sizeof(double), 1, {{0, sizeof(double), CODING_TIME}}};
const struct layout address_layout = {sizeof(uint64_t), 1, {{0, sizeof(uint64_t), CODING_STEPS}}};

const struct layout chunk_entry_layout = {
    sizeof(struct chunk_entry),
    6,
    {COLUMN(struct chunk_entry, blob, CODING_STEPS),
     COLUMN(struct chunk_entry, end_tick, CODING_STEPS),
     COLUMN(struct chunk_entry, last_time, CODING_STEPS),
     COLUMN(struct chunk_entry, last_fate, CODING_OPTIONAL),
     COLUMN(struct chunk_entry, first_number, CODING_STEPS),
     COLUMN(struct chunk_entry, end_number, CODING_STEPS)},
};
const struct layout fates_entry_layout = {
    sizeof(struct fates_entry),
    2,
    {COLUMN(struct fates_entry, blob, CODING_STEPS),
     COLUMN(struct fates_entry, chunk, CODING_STEPS)},
};
const struct layout stretch_entry_layout = {
    sizeof(struct stretch_entry),
    3,
    {COLUMN(struct stretch_entry, blob, CODING_STEPS),
     COLUMN(struct stretch_entry, first_chunk, CODING_STEPS),
     COLUMN(struct stretch_entry, end_chunk, CODING_STEPS)},
};
const struct layout stack_layout = {sizeof(uint32_t), 1, {{0, sizeof(uint32_t), CODING_STEPS}}};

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

static bool fits_microseconds(const struct slice *slice, struct column column)
{
    for (size_t i = 0; i < slice->count; i++) {
        uint64_t bits = load(slice->items + i * slice->layout->item_size + column.offset, 8);
        if (from_microseconds(to_microseconds(bits)) != bits)
            return false;
    }
    return true;
}

/* Inlined, so that a caller that gives constants gets a loop without the choices. */
__attribute__((always_inline)) static inline uint8_t *
encode_values(const struct slice *slice, struct column column, bool microseconds, uint8_t *out)
{
    const uint8_t *field = slice->items + column.offset;
    size_t stride = slice->layout->item_size;
    uint64_t previous = 0;
    bool mostly_small =
        column.width != 4 || column.coding != CODING_PLAIN; /* all but frames and stacks */
    for (size_t left = slice->count; left; left--, field += stride) {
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
            out = varint_put(out, code);
    }
    return out;
}

static uint8_t *encode_column(const struct slice *slice, struct column column, uint8_t *out)
{
    if (column.coding == CODING_TIME) {
        bool microseconds = fits_microseconds(slice, column);
        *out++ = microseconds;
        return encode_values(slice, (struct column){column.offset, 8, CODING_TIME}, microseconds,
                             out);
    }
    if (column.width == 4 && column.coding == CODING_PLAIN)
        return encode_values(slice, (struct column){column.offset, 4, CODING_PLAIN}, false, out);
    if (column.width == 4 && column.coding == CODING_STEPS)
        return encode_values(slice, (struct column){column.offset, 4, CODING_STEPS}, false, out);
    if (column.width == 4 && column.coding == CODING_OPTIONAL)
        return encode_values(slice, (struct column){column.offset, 4, CODING_OPTIONAL}, false, out);
    if (column.width == 8 && column.coding == CODING_PLAIN)
        return encode_values(slice, (struct column){column.offset, 8, CODING_PLAIN}, false, out);
    return encode_values(slice, column, false, out);
}

/* The bytes must be followed by a zero, which ends any varint. NULL if they run out. */
__attribute__((always_inline)) static inline const uint8_t *decode_values(const struct slice *slice,
                                                                          struct column column,
                                                                          const uint8_t *in,
                                                                          const uint8_t *end)
{
    bool microseconds = column.coding == CODING_TIME && in < end && *in++;
    uint8_t *field = slice->items + column.offset;
    size_t stride = slice->layout->item_size;
    uint64_t previous = 0;
    for (size_t left = slice->count; left; left--, field += stride) {
        if (in >= end)
            return NULL;
        uint64_t code = varint_take(&in);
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

static const uint8_t *decode_column(const struct slice *slice, struct column column,
                                    const uint8_t *in, const uint8_t *end)
{
    if (column.width == 4 && column.coding == CODING_PLAIN)
        return decode_values(slice, (struct column){column.offset, 4, CODING_PLAIN}, in, end);
    if (column.width == 4 && column.coding == CODING_STEPS)
        return decode_values(slice, (struct column){column.offset, 4, CODING_STEPS}, in, end);
    if (column.width == 8 && column.coding == CODING_PLAIN)
        return decode_values(slice, (struct column){column.offset, 8, CODING_PLAIN}, in, end);
    return decode_values(slice, column, in, end);
}

/* A code has at most two bits more than its field, and a varint has seven in a byte. */
static size_t encoded_limit(const struct slice *slice)
{
    size_t size = 1; /* varint_put() may write a byte too many */
    for (size_t i = 0; i < slice->layout->column_count; i++)
        size += 1 + slice->count * ((8 * slice->layout->columns[i].width + 2 + 6) / 7);
    return size;
}

bool slice_pack(struct slice *slice, struct error *err)
{
    uint8_t *encoded = malloc(encoded_limit(slice));
    if (!encoded)
        return error_memory(err);
    uint8_t *end = encoded;
    for (size_t i = 0; slice->count && i < slice->layout->column_count; i++)
        end = encode_column(slice, slice->layout->columns[i], end);

    struct blob_coder coder = {0};
    bool ok = blob_compress(&coder, encoded, end - encoded, slice->count / ITEMS_PER_BYTE, err);
    free(encoded);
    if (ok) {
        slice->blob_size = coder.blob.count;
        slice->blob = malloc(slice->blob_size);
        ok = slice->blob || error_memory(err);
    }
    if (ok)
        memcpy(slice->blob, coder.blob.items, slice->blob_size);
    blob_coder_free(&coder);
    return ok;
}

static bool decode(const struct slice *slice, const byte_list *encoded, struct error *err)
{
    const uint8_t *in = encoded->items;
    const uint8_t *end = in + encoded->count;
    for (size_t i = 0; in && i < slice->layout->column_count; i++)
        in = decode_column(slice, slice->layout->columns[i], in, end);
    if (in != end)
        return error_damaged(err, "a blob has the wrong number of values");
    return true;
}

bool slice_unpack(const struct slice *slice, struct error *err)
{
    if (!slice->count)
        return true;
    struct blob_coder coder = {0};
    bool ok = blob_expand(&coder, slice->blob, slice->blob_size, encoded_limit(slice), err);
    if (ok)
        ok = decode(slice, &coder.bytes, err);
    blob_coder_free(&coder);
    return ok;
}
