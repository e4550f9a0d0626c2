#include "read/line_ends.h"

#include <stdlib.h>
#include <string.h>

/* A serial log has a few bytes of noise. In a binary format, far more are control characters. */
#define BYTES_PER_NOISE 100
#define TELLING_RUN 8 /* lines */

static bool is_noise(uint8_t byte)
{
    return byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\033');
}

/* Whether the bytes are text in which most lines end in CR alone, or many in a row do, as when two
 * captures were joined. Otherwise a CR is a stray byte. */
static bool lines_end_in_returns(const uint8_t *text, size_t size)
{
    if (size == 0 || !memchr(text, '\r', size))
        return false;
    size_t returns = 0;
    size_t feeds = 0;
    size_t run = 0;
    bool has_run = false;
    size_t noise = 0;
    size_t most_noise = size / BYTES_PER_NOISE;
    for (size_t i = 0; i < size && noise <= most_noise;) {
        if (text[i] != '\r' && text[i] != '\n') {
            noise += is_noise(text[i++]);
            continue;
        }
        bool has_feed = false;
        for (; i < size && (text[i] == '\r' || text[i] == '\n'); i++)
            has_feed |= text[i] == '\n';
        feeds += has_feed;
        returns += !has_feed;
        run = has_feed ? 0 : run + 1;
        has_run |= run >= TELLING_RUN;
    }
    return (returns > feeds || has_run) && noise <= most_noise;
}

/* `next` is the byte after the text, or 0. */
static void replace_returns(uint8_t *text, size_t size, uint8_t next)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t following = i + 1 < size ? text[i + 1] : next;
        if (text[i] == '\r' && following != '\n')
            text[i] = '\n';
    }
}

void line_ends_mend(char *text, size_t size)
{
    if (lines_end_in_returns((const uint8_t *)text, size))
        replace_returns((uint8_t *)text, size, 0);
}

static size_t line_ends_read(struct filter *filter, struct input *below, uint8_t *out, size_t size)
{
    (void)filter;
    size = input_read(below, out, size);
    size_t available;
    const uint8_t *rest = input_peek(below, 1, &available);
    replace_returns(out, size, available ? rest[0] : 0);
    return size;
}

static void line_ends_close(struct filter *filter)
{
    free(filter);
}

bool line_ends_filter_open(const uint8_t *head, size_t size, struct filter **filter,
                           struct error *err)
{
    if (!lines_end_in_returns(head, size))
        return true;
    *filter = malloc(sizeof **filter);
    if (!*filter)
        return error_memory(err);
    **filter = (struct filter){line_ends_read, line_ends_close};
    return true;
}
