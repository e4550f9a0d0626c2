/* What a grouping calls one place in a frame. For groups.c alone. */
#ifndef QUERY_NAMING_H
#define QUERY_NAMING_H

#include "base/buffer.h"
#include "model/profile.h"
#include "query/group.h"
#include "query/query.h"

struct namer {
    const struct profile *profile;
    enum grouping by;
    /* Two profiles are compared, so keys must avoid what differs between builds and runs:
     * addresses, and the numbers in symbols. */
    bool portable;
    struct map first_lines; /* from a nameless function's entry to the least line that it has */
    struct map function_of_file; /* from a file to any function that was compiled from it */
    struct buffer key, name;     /* the result; an empty key means "unknown" */
};

bool namer_init(struct namer *namer, const struct profile *profile, enum grouping by, bool portable,
                struct error *err);
void namer_free(struct namer *namer);

/* Fills the namer's `key` and `name`, and returns the other facts of the group. */
struct group namer_describe(struct namer *namer, const struct frame *frame, size_t place);

#endif
