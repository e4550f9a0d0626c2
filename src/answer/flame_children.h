/* Finds the children of a box in a flame graph. For flame.c alone.
 *
 * The stacks behind a box are a bundle of cursors. To find its children, each cursor moves on by
 * one step, and the cursors are sorted by the group that they have reached. Read from the innermost
 * frame, the stacks
 *
 *     make, add, main    30
 *     make, copy, main   20
 *     make               5
 *
 * are three cursors in the box `make`, which is worth 55. Moving them gives the children `add` (30)
 * and `copy` (20). The third stack has ended, and is the box's own 5. */
#ifndef ANSWER_FLAME_CHILDREN_H
#define ANSWER_FLAME_CHILDREN_H

#include "query/plan.h"
#include "query/sums.h"

/* A place that some stacks have reached. From the innermost frame it stands for stacks that go on
 * alike from there; from the outermost, for the whole subtree of its node. */
struct cursor {
    uint32_t node;
    uint32_t step : 31; /* the one that was passed last */
    uint32_t term : 1;  /* packed, since there can be a cursor for every node */
    int64_t value;
};

struct bundle {
    uint32_t group;      /* of the step that its cursors have passed; NO_GROUP at the start */
    size_t first, count; /* its cursors, in the finder's pool */
    int64_t sums[TERM_LIMIT];
};

struct moved_cursor {
    struct cursor cursor;
    uint32_t child;
};

struct child_finder {
    const struct plan *plan;
    struct sums *sums[TERM_LIMIT];
    ARRAY(struct cursor) pool;
    ARRAY(struct moved_cursor) moved;
    uint32_t *child_of_group; /* 1 plus its index in `children`, or 0 */
    uint8_t *folded;          /* for each group, whether to pass over it; the caller sets these */
    bool failed;
    ARRAY(struct bundle) children; /* the result of the last run */
};

/* `all` gets every stack that passes the patterns. Close the finder even if this fails. */
bool child_finder_open(struct child_finder *finder, const struct plan *plan, struct bundle *all,
                       struct error *err);
void child_finder_close(struct child_finder *finder);

/* Fills `children`. Stacks that end are in none of them. A bundle can be given only once. */
bool child_finder_run(struct child_finder *finder, const struct bundle *bundle, struct error *err);

#endif
