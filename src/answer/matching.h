/* Which groups and frames a query's `search` matches, and which stacks still have a match ahead of
 * them. For the search, and for the marks of a flame graph. */
#ifndef ANSWER_MATCHING_H
#define ANSWER_MATCHING_H

#include "answer/flame_children.h"

/* It is empty when zeroed. */
struct matching {
    const struct plan *plan;
    bool has_any;
    /* For each group. If the query folds, those of the path cannot come again, and have 0. */
    uint8_t *of_group;
    uint8_t *of_frame[TERM_LIMIT]; /* whether any of its steps matches */

    /* matching_look_ahead() makes one of these, with an item for each node. */
    uint8_t *outside[TERM_LIMIT]; /* whether its stack has a match */
    int64_t *inside[TERM_LIMIT];  /* inverted: what its callees have in or under a match */
};

/* Close it even if this fails. */
bool matching_open(struct matching *matching, const struct plan *plan, struct error *err);
void matching_close(struct matching *matching);

/* Must come before matching_ahead(). */
bool matching_look_ahead(struct matching *matching, const struct child_finder *finder,
                         struct error *err);

/* Adds to `raw` what the stacks of a bundle have that go on to a match. The finder must not have
 * been given the bundle yet. */
void matching_ahead(const struct matching *matching, const struct child_finder *finder,
                    const struct bundle *bundle, int64_t raw[TERM_LIMIT]);

#endif
