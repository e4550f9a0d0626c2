/* What the growth of a recorded process's size is made of. */
#ifndef ANALYSIS_LEAKS_CAUSE_H
#define ANALYSIS_LEAKS_CAUSE_H

#include "analysis/footprint.h"
#include "analysis/leaks/verdict.h"

/* The snapshots between which the growth is taken. */
struct growth_span {
    size_t first, last; /* those of the judged stretch */
    size_t moment;      /* the largest in its last quarter, since a size can swing */
};

struct growth_span cause_choose_span(const struct profile *profile,
                                     const struct footprint *footprint, int64_t first_tick,
                                     int64_t last_tick);

/* There is a hearing for each realm, which is zeroed if it was not held. */
struct process_growth cause_divide_growth(const struct profile *profile,
                                          const struct footprint *footprint,
                                          struct growth_span span,
                                          const struct hearing hearings[REALM_COUNT]);

#endif
