/* The formats that profview reads, and the way from an input to a profile. */
#ifndef READ_FORMATS_H
#define READ_FORMATS_H

#include "base/buffer.h"
#include "read/reader.h"

/* NULL if there is none of that name. */
const struct reader *formats_find(const char *name);

/* Each appends a list with commas: "spacetime, memtrace", and "a Spacetime profile, a memtrace
 * trace". */
void formats_list_names(struct buffer *out);
void formats_list_titles(struct buffer *out);

/* The reader that the options name, or the one that recognises the input. NULL if there is none. */
const struct reader *formats_choose(struct input *input, const struct read_options *options,
                                    struct error *err);

/* Reads all of the input into a finished profile. NULL on failure. */
struct profile *read_profile(struct input *input, const struct read_options *options,
                             struct error *err);

/* The same for a file that has grown since a bookmark was left in it: reads only the new part.
 * After a failure the bookmark can only be closed. */
struct profile *read_profile_further(struct input *input, struct bookmark *bookmark,
                                     struct error *err);

#endif
