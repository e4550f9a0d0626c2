#include "read/open.h"

#include <string.h>

#include "read/decompress.h"
#include "read/foreign.h"
#include "read/utf16.h"

#define SNIFF_SIZE 64
#define UTF8_MARK "\xEF\xBB\xBF"

typedef bool filter_opener(const uint8_t *head, size_t size, struct filter **filter,
                           struct error *err);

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

/* From the bottom up: a compressed file may hold an archive, or UTF-16. */
static bool pile_up(struct input **input, struct error *err)
{
    if (!add_filter(input, gzip_filter_open, err))
        return false;
    if (!add_filter(input, zstd_filter_open, err))
        return false;
    size_t size;
    const uint8_t *head = input_peek(*input, FOREIGN_HEAD_SIZE, &size);
    if (!foreign_check(head, size, err))
        return false;

    if (!add_filter(input, utf16_filter_open, err))
        return false;
    const size_t mark_size = strlen(UTF8_MARK);
    head = input_peek(*input, mark_size, &size);
    if (size >= mark_size && memcmp(head, UTF8_MARK, mark_size) == 0)
        input_skip(*input, mark_size);
    return true;
}

/* Takes over the input, which is NULL if opening it failed. */
static struct input *add_filters(struct input *input, struct error *err)
{
    if (!input || pile_up(&input, err))
        return input;
    input_close(input);
    return NULL;
}

struct input *input_open(const char *path, struct progress *progress, struct error *err)
{
    return add_filters(input_from_file(path, progress, err), err);
}

struct input *input_open_memory(const void *data, size_t size, struct error *err)
{
    return add_filters(input_from_memory(data, size, err), err);
}
