/* Reading ahead of a reader, on another core. */
#ifndef READ_AHEAD_H
#define READ_AHEAD_H

#include "read/input.h"

/* From here on, another core reads and decompresses, if that can be done. The input is then no
 * longer seekable. */
void input_read_ahead(struct input *input);

#endif
