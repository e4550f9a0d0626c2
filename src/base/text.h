/* Text that came from a profile is any bytes. These make it fit to show. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"

/* The length of the valid UTF-8 character that starts the string, or 0. Stores its code point. */
size_t text_decode(const char *text, uint32_t *code);

/* Appends valid UTF-8: each invalid byte becomes U+FFFD. Control characters are kept. */
void text_append_utf8(struct buffer *out, const char *text);

/* Appends text that is safe on a terminal and stays on one line: the bytes of control characters,
 * direction overrides and invalid UTF-8 become \xNN. */
void text_append_printable(struct buffer *out, const char *text);
void text_print(FILE *out, const char *text);

/* The columns that printable text takes on a terminal. */
size_t text_width(const char *text);

/* How many bytes of the text go on a line of this many columns, which is broken at a space. A
 * longer word stays whole. Each byte is taken to fill a column. */
size_t text_line_size(const char *text, int columns);

/* Whether the locale's character set is UTF-8. */
bool text_locale_is_utf8(void);

/* Appends one character for each value, its height between 0 (or the least value, if that is
 * negative) and the greatest. */
void text_append_sparkline(struct buffer *out, const int64_t *values, size_t count, bool utf8);

/* The same, on a scale that reaches at least `top`. */
void text_append_sparkline_up_to(struct buffer *out, const int64_t *values, size_t count,
                                 int64_t top, bool utf8);

/* As strcmp(), but a run of digits counts as a number: "a:4" comes before "a:37". After "0x" the
 * digits are hexadecimal. */
int text_compare_naturally(const char *a, const char *b);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* What follows the last slash. */
const char *text_base_name(const char *path);

#endif
