/* The colours that a profile asks for. */
#ifndef QUERY_COLOR_H
#define QUERY_COLOR_H

#include <stdbool.h>
#include <stdint.h>

/* Reads "lightgreen", "g", "tab:green", "C2", "#9e9" or "#90ee90" as 0xRRGGBB. */
bool color_parse(const char *text, uint32_t *rgb);

#endif
