/* An input is a pile of stages: a file or memory at the bottom, and filters that each read the
 * stage below. This is what input.c offers to the filters, and to open.c, which piles them up. */
#ifndef READ_FILTER_H
#define READ_FILTER_H

#include "read/input.h"

#define READ_SIZE ((size_t)128 << 10) /* small enough to stay in the processor's cache */

struct filter {
    /* Produces up to `size` bytes from `below`; 0 at the end. Reports trouble by input_fail(). */
    size_t (*read)(struct filter *filter, struct input *below, uint8_t *out, size_t size);
    void (*close)(struct filter *filter);
};

/* The lowest stage, which gives the bytes as they are. NULL on failure. */
struct input *input_from_file(const char *path, struct progress *progress, struct error *err);
struct input *input_from_memory(const void *data, size_t size, struct error *err);

/* A stage on top of `below`, which it takes over. After a failure the filter is closed, and `below`
 * is still the caller's. */
struct input *input_from_filter(struct filter *filter, struct input *below, struct error *err);

/* Whether more bytes are to come, from a regular file. */
bool input_has_more_in_file(const struct input *input);

/* Makes `input` read from the filter, once the bytes in its window are consumed. Returns a new
 * input that has the source it read from before. NULL when memory runs out; nothing has then
 * changed. */
struct input *input_replace_source(struct input *input, struct filter *filter);

/* Remembers the first trouble of an input, or of any stage of it. */
void input_fail(struct input *input, enum input_state state, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
