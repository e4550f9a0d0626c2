/* What the reader of a format provides. A format is a `struct reader`, and a row in formats.c. */
#ifndef READ_READER_H
#define READ_READER_H

#include "model/profile.h"
#include "read/input.h"

#define PROBE_SIZE (1 << 20) /* room for boot messages before the first record */

enum probe_result {
    PROBE_NO,
    PROBE_MAYBE,   /* records of this kind were found among other bytes */
    PROBE_CERTAIN, /* a magic number, or little else but such records */
};

struct read_options {
    const char *format; /* a reader's name; NULL to tell by content */
    const char *cpu;    /* of an instruction trace; NULL to tell by content */
};

struct reader {
    const char *name;  /* for --input-format */
    const char *title; /* in a list of formats: "a MAME trace"; NULL to be left out of it */
    struct traits traits;
    bool is_processed; /* the file is another tool's .p, which -p accepts */
    /* Judges the first PROBE_SIZE bytes, or all of a shorter input. */
    enum probe_result (*probe)(const uint8_t *head, size_t size);
    /* Fills an empty profile, which has the reader's name and traits and starts out `complete`.
     * A damaged file that has something sound gives a warning, not an error. Either names the place
     * ("byte 120: ...", "line 3: ...") and the cause; the caller adds the file's name. */
    bool (*read)(struct input *input, const struct read_options *options, struct profile *profile,
                 struct error *err);
};

#endif
