/* Splits a bundle of stacks by their next group, again and again, in either direction. For flame.c
 * alone. */
#ifndef QUERY_SPLITTER_H
#define QUERY_SPLITTER_H

#include "query/plan.h"

/* A place that some stacks have reached. From the innermost frame it stands for stacks that go on
 * alike from there; from the outermost, for the whole subtree of its node. */
struct cursor {
    uint32_t node;
    uint32_t step : 31; /* the one that was passed last */
    uint32_t term : 1;
    int64_t value;
};

struct bundle {
    uint32_t group;      /* of the step that its cursors have passed; NO_GROUP at the start */
    size_t first, count; /* its cursors, in the splitter's pool */
    int64_t sums[TERM_LIMIT];
};

struct moved_cursor {
    struct cursor cursor;
    uint32_t part;
};

struct splitter {
    const struct plan *plan;
    struct sums *sums[TERM_LIMIT];
    ARRAY(struct cursor) pool;
    ARRAY(struct moved_cursor) moved;
    uint32_t *part_of_group; /* 1 plus its index in `parts`, or 0 */
    uint8_t *folded;         /* for each group, whether to pass over it; the caller sets these */
    bool failed;
    ARRAY(struct bundle) parts; /* the result of the last split */
};

/* `all` gets every stack that passes the patterns. Close the splitter even if this fails. */
bool splitter_open(struct splitter *splitter, const struct plan *plan, struct bundle *all,
                   struct error *err);
void splitter_close(struct splitter *splitter);

/* Fills `parts`. Stacks that end are in none of them. A bundle can be split only once. */
bool splitter_split(struct splitter *splitter, const struct bundle *bundle, struct error *err);

#endif
