#include "read/open.h"

#include <string.h>

#include "base/array.h"
#include "read/decompress.h"
#include "read/utf16.h"

#define SNIFF_SIZE 64
#define UTF8_MARK "\xEF\xBB\xBF"

typedef bool filter_opener(const uint8_t *head, size_t size, struct filter **filter,
                           struct error *err);

/* From the bottom up: a compressed file may hold UTF-16. */
static filter_opener *const openers[] = {gzip_filter_open, zstd_filter_open, utf16_filter_open};

/* Puts a filter on top of `*input`, if its first bytes call for it. */
static bool add_filter(struct input **input, filter_opener *open_filter, struct error *err)
{
    size_t size;
    const uint8_t *head = input_peek(*input, SNIFF_SIZE, &size);
    struct filter *filter = NULL;
    if (!open_filter(head, size, &filter, err))
        return false;
    if (!filter)
        return true;
    struct input *above = input_from_filter(filter, *input, err);
    if (!above)
        return false;
    *input = above;
    return true;
}

/* Takes over the input, which is NULL if opening it failed. */
static struct input *add_filters(struct input *input, struct error *err)
{
    if (!input)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        if (!add_filter(&input, openers[i], err)) {
            input_close(input);
            return NULL;
        }
    }
    const size_t mark_size = strlen(UTF8_MARK);
    size_t size;
    const uint8_t *head = input_peek(input, mark_size, &size);
    if (size >= mark_size && memcmp(head, UTF8_MARK, mark_size) == 0)
        input_skip(input, mark_size);
    return input;
}

struct input *input_open(const char *path, struct progress *progress, struct error *err)
{
    return add_filters(input_from_file(path, progress, err), err);
}

struct input *input_open_memory(const void *data, size_t size, struct error *err)
{
    return add_filters(input_from_memory(data, size, err), err);
}
