/* An output file that appears whole or not at all. It is written beside its destination, with no
 * name where the system allows, and renamed into place. Standard output ("-"), devices and pipes
 * are written directly. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <stdio.h>

#include "base/error.h"

struct output {
    FILE *file;      /* write here; output_commit() checks for errors */
    char *path;      /* the destination, with symbolic links followed */
    char *temporary; /* the name to be renamed; NULL when writing directly */
    bool named;      /* whether that name exists yet */
};

bool output_open(struct output *output, const char *path, struct error *err);

/* Gives a seekable output another destination in the same folder. */
bool output_rename(struct output *output, const char *path, struct error *err);

/* Each of these ends the output. After a failure, the destination is as it was. */
bool output_commit(struct output *output, struct error *err);
void output_abandon(struct output *output);

/* All three steps, for bytes that are at hand. */
bool output_write(const char *path, const void *data, size_t size, struct error *err);

/* Whether its descriptor is that of a new file, which may be read and written at any offset. */
static inline bool output_is_seekable(const struct output *output)
{
    return output->temporary != NULL;
}

/* Such a file in TMPDIR, which vanishes when it is closed. NULL on failure. */
FILE *output_open_scratch(struct error *err);

/* For a file that is written as its data comes. On failure, errno has the cause. */
bool output_write_all(int fd, const void *data, size_t size);

/* Whether both paths lead to one existing regular file. "-" is standard input. */
bool output_is_input(const char *output_path, const char *input_path);

#endif
