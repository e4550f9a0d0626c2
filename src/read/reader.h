/* What the reader of a format provides. A format is a `struct reader`, and a row in formats.c. */
#ifndef READ_READER_H
#define READ_READER_H

#include "base/blobs.h"
#include "model/profile.h"
#include "read/input.h"

#define PROBE_SIZE (1 << 20) /* room for boot messages before the first record */

enum probe_result {
    PROBE_NO,
    PROBE_MAYBE,   /* records of this kind were found among other bytes */
    PROBE_CERTAIN, /* a magic number, or little else but such records */
};

/* Where a reader stopped in a file that may grow, and what it needs to go on from there. */
struct bookmark {
    const struct reader *reader;
    uint64_t offset;
    /* As a reader's `read`, with the input at the offset. The profile gets all of the file. */
    bool (*read_more)(struct bookmark *bookmark, struct input *input, struct profile *profile,
                      struct error *err);
    void (*close)(struct bookmark *bookmark);
};

struct read_options {
    const char *format; /* a reader's name; NULL to tell by content */
    const char *cpu;    /* of an instruction trace; NULL to tell by content */

    /* A log is written to the destination if there is one, and otherwise to a scratch store. */
    struct blob_store *destination;
    scratch_opener *open_scratch;

    /* Unless this is NULL, a reader that can go on later leaves a bookmark there, for the caller to
     * close even after a failure. */
    struct bookmark **bookmark;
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
