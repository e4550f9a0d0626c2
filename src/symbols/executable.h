/* ELF executables, of any architecture. They are read with libbfd, which is optional. */
#ifndef SYMBOLS_EXECUTABLE_H
#define SYMBOLS_EXECUTABLE_H

#include "symbols/image.h"

#define EXECUTABLE_HEAD_SIZE 20

/* Whether a file that starts with these bytes is for executable_read(). */
bool executable_probe(const uint8_t *head, size_t size);

/* Adds the symbols to an empty image, and sets its `executable`. */
bool executable_read(struct image *image, const char *path, const uint8_t *head, struct error *err);

/* Gives an image that has no symbols those that its file exports, as a stripped file still does. */
bool executable_read_exports(struct image *image, struct error *err);

/* Whether the file's build ID is these bytes. An empty one stands for none. */
bool executable_has_build_id(const struct executable *executable, const void *id, size_t size);

void executable_close(struct executable *executable);

/* The strings may be NULL, and last until the next call. */
struct source_line {
    const char *function, *file;
    unsigned line;
};

/* The innermost source line of the code at an address. False if it is unknown. */
bool executable_find_line(struct executable *executable, uint64_t address,
                          struct source_line *line);

/* The line into which the last one found was inlined. False if it was not. */
bool executable_find_outer_line(struct executable *executable, struct source_line *line);

#endif
