/* The room that text takes, where no font can be asked. */
#ifndef PRESENT_FONT_H
#define PRESENT_FONT_H

#include <stddef.h>

/* The width of the first `size` bytes of printable text in a sans-serif font. The font is the
 * reader's, so this is enough for a wide one. */
double font_width(const char *text, size_t size, double font_size);

#endif
