/* The verdict on one kind of memory. */
#ifndef ANALYSIS_LEAKS_VERDICT_H
#define ANALYSIS_LEAKS_VERDICT_H

#include "analysis/leaks.h"
#include "analysis/leaks/history.h"

/* What is asked about one realm, and what is found beside the verdict. */
struct hearing {
    enum realm realm;
    /* Whether the profile's evidence is to be weighed here. In another realm, having next to
     * nothing is no reason for doubt. */
    bool is_main;

    /* The rest is for a recording, and is in bytes. */
    int64_t tick;     /* given: the moment of interest */
    int64_t in_use;   /* how much that has grown by then, garbage aside */
    int64_t unjudged; /* the part of that which may be garbage after all */
    int64_t garbage;  /* the most that waited for the collector in the second half of the work */
    const struct group *garbage_line; /* of REALM_FINALISED: the one that has most; or NULL */
};

/* The plan is for the realm's metric, by line and under --user-code. `first` is the tick after
 * which the judged stretch begins. Free the zeroed leaks even if this fails. */
bool verdict_give(const struct plan *plan, int64_t first, struct hearing *hearing,
                  struct leaks *leaks, struct error *err);

#endif
