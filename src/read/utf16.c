#include "read/utf16.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK 0xFEFF
#define UNIT_SIZE 2
#define PAIR_SIZE 4 /* the longest character */
#define UNITS_JUDGED 32

struct utf16_filter {
    struct filter filter;
    iconv_t converter;
    char text[16384]; /* converted; the bytes from `start` to `end` are still to go out */
    size_t start, end;
};

/* Refills `text`. False at the end of the input. */
static bool convert_more(struct utf16_filter *utf16, struct input *below)
{
    size_t available;
    char *in = (char *)input_peek(below, PAIR_SIZE, &available); /* iconv() does not write there */
    if (available < UNIT_SIZE)
        return false;
    size_t in_left = available;
    char *out = utf16->text;
    size_t room = sizeof utf16->text;
    iconv(utf16->converter, &in, &in_left, &out, &room);
    if (in_left == available) {
        /* It is stuck at half of a surrogate pair. */
        out = stpcpy(out, "\uFFFD");
        in_left -= UNIT_SIZE;
    }
    input_skip(below, available - in_left);
    utf16->start = 0;
    utf16->end = (size_t)(out - utf16->text);
    return true;
}

static size_t utf16_read(struct filter *filter, struct input *below, uint8_t *out, size_t size)
{
    struct utf16_filter *utf16 = (struct utf16_filter *)filter;
    if (utf16->start == utf16->end && !convert_more(utf16, below))
        return 0;
    if (size > utf16->end - utf16->start)
        size = utf16->end - utf16->start;
    memcpy(out, utf16->text + utf16->start, size);
    utf16->start += size;
    return size;
}

static void utf16_close(struct filter *filter)
{
    struct utf16_filter *utf16 = (struct utf16_filter *)filter;
    iconv_close(utf16->converter);
    free(utf16);
}

static unsigned unit_at(const uint8_t *bytes, bool big_endian)
{
    return big_endian ? bytes[0] << 8 | bytes[1] : bytes[1] << 8 | bytes[0];
}

/* A binary capture may start with any two bytes, so a mark alone proves nothing. The start must
 * have no control characters, and be all ASCII, or after a mark partly ASCII. */
static bool reads_as_text(const uint8_t *head, size_t size, bool big_endian)
{
    size_t units = size / UNIT_SIZE;
    if (units < 2)
        return false;
    if (units > UNITS_JUDGED)
        units = UNITS_JUDGED;
    size_t ascii = 0;
    for (size_t i = 0; i < units; i++) {
        unsigned code = unit_at(head + UNIT_SIZE * i, big_endian);
        if (code < '\a')
            return false;
        if (code < 0x7F)
            ascii++;
    }
    if (unit_at(head, big_endian) == BYTE_ORDER_MARK)
        return ascii > 0;
    return ascii == units;
}

bool utf16_filter_open(const uint8_t *head, size_t size, struct filter **filter, struct error *err)
{
    bool big_endian = reads_as_text(head, size, true);
    if (!big_endian && !reads_as_text(head, size, false))
        return true;
    struct utf16_filter *utf16 = calloc(1, sizeof *utf16);
    if (!utf16)
        return error_memory(err);
    utf16->converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)utf16->converter == -1) {
        error_errno(err, "cannot convert from UTF-16");
        free(utf16);
        return false;
    }
    utf16->filter = (struct filter){utf16_read, utf16_close};
    *filter = &utf16->filter;
    return true;
}
