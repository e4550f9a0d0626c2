/* UTF-16 to UTF-8, for logs that PowerShell or Notepad saved. */
#include <stdlib.h>

#include "read/stream.h"

#define BYTE_ORDER_MARK 0xFEFF

struct utf16_filter {
    struct filter filter;
    bool big_endian;
    uint8_t pending[4]; /* the bytes of a character that are still to go out, last first */
    size_t pending_count;
};

static uint32_t unit_at(const uint8_t *bytes, bool big_endian)
{
    return (uint32_t)bytes[!big_endian] << 8 | bytes[big_endian];
}

static bool take_character(struct utf16_filter *utf16, struct input *below)
{
    size_t available;
    const uint8_t *bytes = input_peek(below, 4, &available);
    if (available < 2)
        return false;
    uint32_t code = unit_at(bytes, utf16->big_endian);
    uint32_t next = available < 4 ? 0 : unit_at(bytes + 2, utf16->big_endian);
    bool is_pair = (code & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00;
    if (is_pair)
        code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
    else if ((code & 0xF800) == 0xD800)
        code = 0xFFFD;
    input_skip(below, is_pair ? 4 : 2);

    size_t more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    for (size_t i = 0; i < more; i++, code >>= 6)
        utf16->pending[i] = 0x80 | (code & 0x3F);
    utf16->pending[more] = (uint8_t)((more ? 0xFF80 >> more : 0) | code);
    utf16->pending_count = more + 1;
    return true;
}

static size_t utf16_read(struct filter *filter, struct input *below, uint8_t *out, size_t size)
{
    struct utf16_filter *utf16 = (struct utf16_filter *)filter;
    size_t done = 0;
    while (done < size && (utf16->pending_count || take_character(utf16, below)))
        out[done++] = utf16->pending[--utf16->pending_count];
    return done;
}

static void utf16_close(struct filter *filter)
{
    free(filter);
}

/* A binary capture may start with any two bytes, so a mark alone proves nothing: the start must
 * read as text, mostly (after a mark) or wholly (without one) ASCII. */
static bool reads_as_text(const uint8_t *head, size_t size, bool big_endian)
{
    size_t units = size / 2 < 32 ? size / 2 : 32, ascii = 0;
    for (size_t i = 0; i < units; i++) {
        uint32_t code = unit_at(head + 2 * i, big_endian);
        if (code < '\a')
            return false;
        ascii += code < 0x7F;
    }
    return units >= 2 && (unit_at(head, big_endian) == BYTE_ORDER_MARK ? ascii : ascii == units);
}

bool utf16_filter_open(const uint8_t *head, size_t size, struct filter **filter)
{
    bool big_endian = reads_as_text(head, size, true);
    if (!big_endian && !reads_as_text(head, size, false))
        return true;
    struct utf16_filter *utf16 = calloc(1, sizeof *utf16);
    if (!utf16)
        return false;
    utf16->filter = (struct filter){utf16_read, utf16_close};
    utf16->big_endian = big_endian;
    *filter = &utf16->filter;
    return true;
}
