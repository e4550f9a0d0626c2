/* The colours that a profile asks for. */
#ifndef PRESENT_COLOR_H
#define PRESENT_COLOR_H

#include "model/profile.h"

#define NO_COLOR UINT32_MAX

/* For each value that a span's `color` can have, that colour as 0xRRGGBB. It is NO_COLOR for none,
 * and for a name that is not known. For the caller to free; NULL when memory runs out. */
uint32_t *color_palette(const struct profile *profile);

#endif
