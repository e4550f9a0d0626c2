/* Where a process's memory is: its resident size, split into four parts at each snapshot. */
#ifndef ANALYSIS_FOOTPRINT_H
#define ANALYSIS_FOOTPRINT_H

#include "model/profile.h"

enum footprint_part {
    FOOTPRINT_LIVE,   /* OCaml data that the collector has not freed */
    FOOTPRINT_HEAP,   /* the rest of OCaml's heap; all of it if that is not sampled */
    FOOTPRINT_NATIVE, /* from malloc */
    FOOTPRINT_OTHER,
    FOOTPRINT_PARTS,
};

struct footprint_point {
    int64_t resident;
    int64_t parts[FOOTPRINT_PARTS]; /* they add up to that */
    int64_t claimed; /* by the heap and malloc together, whether or not it is resident */
};

struct footprint {
    /* A part that is not known has nothing, and its memory is in one of the others. */
    bool knows[FOOTPRINT_PARTS];
    struct footprint_point *points; /* one for each snapshot */
    size_t count;
    size_t largest;     /* the last point with the highest resident size */
    int64_t peak_bytes; /* which may lie between two points */
    int64_t absent; /* at the largest: how much of the live and native bytes cannot be resident */
};

/* Whether a profile has a resident size at one snapshot or more. */
bool footprint_is_known(const struct profile *profile);

/* The live bytes, if they were sampled to the end of the run; otherwise NULL. */
const struct metric *footprint_live_metric(const struct profile *profile);

/* The footprint must be known. This needs none of a cache's large parts. */
bool footprint_make(struct footprint *footprint, const struct profile *profile, struct error *err);
void footprint_free(struct footprint *footprint);

#endif
