/* Opens an input. gzip and zstd are undone, UTF-16 becomes UTF-8 and a byte-order mark is dropped,
 * so readers need not know of them. An archive is refused. */
#ifndef READ_OPEN_H
#define READ_OPEN_H

#include "base/progress.h"
#include "read/input.h"

/* "-" is standard input. `progress` may be NULL. */
struct input *input_open(const char *path, struct progress *progress, struct error *err);

/* Reads from memory, which must outlive the input. */
struct input *input_open_memory(const void *data, size_t size, struct error *err);

#endif
