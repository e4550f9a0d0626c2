/* Text whose lines end in CR alone, as some serial terminals save it. Everything else in profview
 * looks for an LF, so each such CR is replaced with one. No byte moves. */
#ifndef READ_LINE_ENDS_H
#define READ_LINE_ENDS_H

#include "read/filter.h"

/* Sets `*filter` if the bytes start such a text. It takes many lines to tell. */
bool line_ends_filter_open(const uint8_t *head, size_t size, struct filter **filter,
                           struct error *err);

/* The same for a whole file in memory. Any other file is left as it is. */
void line_ends_mend(char *text, size_t size);

#endif
