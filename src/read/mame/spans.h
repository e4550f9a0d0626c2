/* The calls of a trace as a profile's spans. Their number is bounded by leaving out the shortest,
 * which keeps the shape of the whole run. */
#ifndef READ_MAME_SPANS_H
#define READ_MAME_SPANS_H

#include "model/profile.h"

/* A zeroed one is ready, once `profile` is set. */
struct call_spans {
    struct profile *profile;
    ARRAY(size_t) open; /* indexes of the spans that have not ended, outermost first */
    uint64_t shortest;  /* of those that are kept */
    uint64_t calls;
};

bool mame_spans_begin(struct call_spans *spans, uint32_t node, uint64_t time, struct error *err);

/* Ends the innermost. */
void mame_spans_end(struct call_spans *spans, uint64_t time);

/* After all have ended. `moved` has each node's number in the profile's tree. */
bool mame_spans_finish(const struct call_spans *spans, const uint32_t *moved, struct error *err);

void mame_spans_free(struct call_spans *spans);

#endif
