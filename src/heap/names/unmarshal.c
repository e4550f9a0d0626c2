#include "heap/names/unmarshal.h"

#include <zstd.h>

#include "read/spacetime/marshal.h"

#define MAGIC_COMPRESSED 0x8495A6BD
#define BODY_LIMIT (256 << 20)
#define STEPS_PER_OBJECT 8

struct unfilled_block {
    uint32_t next, end; /* in the fields */
};

struct decoder {
    struct data *data;
    const uint8_t *at, *end; /* MARSHAL_ITEM_MAX bytes after the end can be read */
    size_t first_object;
    bool counts_forwards; /* a shared object is given by its number, and not by its distance */
    ARRAY(struct unfilled_block) unfilled;
};

static bool add_object(struct decoder *decoder, struct datum_object object, datum *value)
{
    *value = decoder->data->objects.count << 1;
    return array_push(&decoder->data->objects, object);
}

static bool skip(struct decoder *decoder, uint64_t size)
{
    if (decoder->at > decoder->end || size > (uint64_t)(decoder->end - decoder->at))
        return false;
    decoder->at += size;
    return true;
}

/* Literals such as 1l, 1n and [|1.0|]. Only their size matters. */
static bool skip_number(struct decoder *decoder)
{
    const uint8_t *at = decoder->at;
    switch (*at) {
    case 0x0D:
    case 0x0E:
        return skip(decoder, 2 + 8 * at[1]);
    case 0x07:
    case 0x0F:
        return skip(decoder, 5 + 8 * marshal_number(at + 1, 4));
    case 0x19:
        if (memcmp(at + 1, "_i", 3) == 0)
            return skip(decoder, 4 + 4);
        return memcmp(at + 1, "_n", 3) == 0 && skip(decoder, 5 + (at[4] == 1 ? 4 : 8));
    default:
        return false;
    }
}

static bool read_block(struct decoder *decoder, struct item item, datum *value)
{
    struct data *data = decoder->data;
    if (item.size == 0) {
        *value = VALUE_NIL;
        return true;
    }
    /* Each field takes a byte at least, and fewer than 2^31 fit in the values. */
    if (item.size > (uint64_t)(decoder->end - decoder->at) || data->fields.count > BODY_LIMIT)
        return false;
    struct unfilled_block block = {data->fields.count, data->fields.count + item.size};
    if (!array_reserve(&data->fields, item.size) || !array_push(&decoder->unfilled, block))
        return false;
    data->fields.count += item.size;
    unsigned tag = item.tag < TAG_ABSTRACT ? item.tag : 0;
    return add_object(decoder, (struct datum_object){block.next, item.size, tag}, value);
}

static bool read_text(struct decoder *decoder, uint64_t size, datum *value)
{
    struct buffer *texts = &decoder->data->texts;
    struct datum_object object = {texts->size, size, TAG_STRING};
    const uint8_t *start = decoder->at;
    if (!skip(decoder, size))
        return false;
    buffer_append(texts, start, size);
    buffer_append(texts, "", 1);
    return !texts->failed && add_object(decoder, object, value);
}

static bool read_item(struct decoder *decoder, datum *value)
{
    static const struct datum_object number = {.tag = TAG_ABSTRACT};
    struct item item;
    const uint8_t *after = marshal_decode(decoder->at, &item);
    if (item.kind == ITEM_UNKNOWN)
        return skip_number(decoder) && add_object(decoder, number, value);
    if (!skip(decoder, after - decoder->at))
        return false;

    size_t count = decoder->data->objects.count - decoder->first_object;
    switch (item.kind) {
    case ITEM_INTEGER:
        *value = (datum)item.integer << 1 | 1;
        return true;
    case ITEM_SHARED: {
        uint64_t index = decoder->counts_forwards ? item.distance : count - item.distance;
        *value = (decoder->first_object + index) << 1;
        return index < count;
    }
    case ITEM_BLOCK:
        return read_block(decoder, item, value);
    case ITEM_STRING:
        return read_text(decoder, item.size, value);
    default:
        return add_object(decoder, number, value);
    }
}

static bool read_body(struct decoder *decoder, datum *root)
{
    if (!read_item(decoder, root))
        return false;
    while (decoder->unfilled.count > 0) {
        struct unfilled_block *block = &decoder->unfilled.items[decoder->unfilled.count - 1];
        size_t index = block->next++;
        if (block->next == block->end)
            decoder->unfilled.count--;
        datum value;
        if (!read_item(decoder, &value))
            return false;
        decoder->data->fields.items[index] = value;
    }
    return true;
}

/* ---- Headers ---- */

struct body {
    const uint8_t *start;
    uint64_t stored_size, size;
    bool is_compressed;
};

static uint64_t take_length(const uint8_t **at, const uint8_t *end)
{
    uint64_t length = 0;
    while (*at < end) {
        length = length << 7 | (**at & 0x7F);
        if (*(*at)++ < 0x80)
            break;
    }
    return length;
}

static bool find_body(const uint8_t *at, const uint8_t *end, struct body *body)
{
    *body = (struct body){0};
    size_t head_size = marshal_header(at, end - at, &body->size);
    body->stored_size = body->size;
    if (end - at > 5 && marshal_number(at, 4) == MAGIC_COMPRESSED) {
        head_size = at[4] & 0x3F;
        const uint8_t *lengths = at + 5;
        body->stored_size = take_length(&lengths, end);
        body->size = take_length(&lengths, end);
        body->is_compressed = true;
    }
    if (head_size == 0 || head_size > (size_t)(end - at) || body->size > BODY_LIMIT)
        return false;
    body->start = at + head_size;
    return body->stored_size <= (uint64_t)(end - body->start);
}

bool data_read(struct data *data, const uint8_t **at, const uint8_t *end, datum *root)
{
    struct body body;
    if (!find_body(*at, end, &body))
        return false;
    uint8_t *bytes = calloc(body.size + MARSHAL_ITEM_MAX + 1, 1);
    if (!bytes)
        return false;
    bool ok = true;
    if (body.is_compressed)
        ok = ZSTD_decompress(bytes, body.size, body.start, body.stored_size) == body.size;
    else
        memcpy(bytes, body.start, body.size);

    struct decoder decoder = {data, bytes, bytes + body.size, data->objects.count,
                              .counts_forwards = body.is_compressed};
    ok = ok && read_body(&decoder, root);
    array_free(&decoder.unfilled);
    free(bytes);
    *at = body.start + body.stored_size;
    data->steps_left = STEPS_PER_OBJECT * data->objects.count;
    return ok;
}

void data_free(struct data *data)
{
    array_free(&data->objects);
    array_free(&data->fields);
    buffer_free(&data->texts);
}

/* ---- Values ---- */

int datum_tag(const struct data *data, datum value)
{
    return is_integer(value) ? -1 : data->objects.items[value >> 1].tag;
}

size_t datum_size(const struct data *data, datum value)
{
    return is_integer(value) ? 0 : data->objects.items[value >> 1].size;
}

datum datum_field(const struct data *data, datum value, size_t index)
{
    if (index >= datum_size(data, value) || datum_tag(data, value) >= TAG_ABSTRACT)
        return VALUE_NIL;
    return data->fields.items[data->objects.items[value >> 1].start + index];
}

int32_t datum_integer(datum value)
{
    return is_integer(value) ? (int32_t)value >> 1 : 0;
}

const char *datum_text(const struct data *data, datum value)
{
    if (datum_tag(data, value) != TAG_STRING)
        return NULL;
    return data->texts.data + data->objects.items[value >> 1].start;
}

bool datum_pop(struct data *data, datum *list, datum *head)
{
    if (datum_size(data, *list) != 2 || data->steps_left == 0)
        return false;
    data->steps_left--;
    *head = datum_field(data, *list, 0);
    *list = datum_field(data, *list, 1);
    return true;
}
