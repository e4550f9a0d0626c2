/* Text or bytes, built piece by piece. Running out of memory is remembered in `failed`, so that
 * one check at the end is enough. A zeroed buffer is empty. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

struct buffer {
    char *data; /* ends in a NUL, unless nothing was ever added */
    size_t size, capacity;
    bool failed;
};

void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_putc(struct buffer *buffer, char c);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* The content as a string; never NULL. */
const char *buffer_text(const struct buffer *buffer);

/* Empties the buffer, and keeps its memory and `failed`. */
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
