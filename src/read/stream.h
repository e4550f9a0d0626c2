/* The stages behind an input: a file or memory at the bottom, and filters that each read the stage
 * below. For input.c alone. */
#ifndef READ_STREAM_H
#define READ_STREAM_H

#include "read/input.h"

#define READ_SIZE ((size_t)128 << 10) /* small enough to stay in the processor's cache */

struct filter {
    /* Produces up to `size` bytes from `below`; 0 at the end. Reports trouble by input_fail(). */
    size_t (*read)(struct filter *filter, struct input *below, uint8_t *out, size_t size);
    void (*close)(struct filter *filter);
};

/* If these first bytes are of its kind, each sets `*filter`. False when memory runs out. */
typedef bool filter_opener(const uint8_t *head, size_t size, struct filter **filter);
filter_opener gzip_filter_open, zstd_filter_open, utf16_filter_open;

/* Takes over `source`, to read it on another thread, and at its end passes any trouble to `user`.
 * NULL when memory runs out. */
struct filter *ahead_filter_open(struct input *source, struct input *user);

/* Remembers the first trouble of an input, or of any stage of it. */
void input_fail(struct input *input, enum input_state state, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
