/* From which of its lines a caller mostly calls. An answer adds up raw values by the caller's step,
 * and the steps of one group and line are then taken together. */
#ifndef ANSWER_CALL_SITES_H
#define ANSWER_CALL_SITES_H

#include "query/plan.h"

/* It is empty when zeroed. */
struct call_tally {
    int64_t *of_step[TERM_LIMIT];
};

/* Free the tally even if this fails. */
bool call_tally_init(struct call_tally *tally, const struct plan *plan, struct error *err);
void call_tally_free(struct call_tally *tally);

/* The heaviest line of each group, for the caller to free; NULL on failure. With a base, the
 * profile's lines come before the base's, since it is their source that can be shown. */
struct call_site *call_tally_choose(const struct call_tally *tally, const struct plan *plan,
                                    struct error *err);

#endif
