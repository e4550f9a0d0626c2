/* Where a recorded process's memory is, and what its growth is made of, in words. */
#ifndef PRESENT_GROWTH_WORDS_H
#define PRESENT_GROWTH_WORDS_H

#include "analysis/footprint.h"
#include "analysis/leaks.h"
#include "present/describe.h"

extern const char *const footprint_keys[FOOTPRINT_PARTS]; /* for JSON: "live" */
extern const char *const cause_keys[CAUSE_COUNT];         /* "free-heap" */

/* "live OCaml data". */
const char *describe_footprint_part(const struct footprint *footprint, enum footprint_part part);

/* What the part is made of, for a reader who has not met it. */
const char *explain_footprint_part(const struct footprint *footprint, enum footprint_part part);

/* What the parts leave open; empty if nothing. */
struct sentence describe_footprint_caveat(const struct footprint *footprint);

/* "free space in the OCaml heap". */
const char *describe_cause(enum growth_cause cause);

/* "The process grew from 4.10 MB to 141 MB: 128 MB of free space in the OCaml heap, ...". */
struct sentence describe_process_growth(const struct process_growth *growth);

/* What the cause is, and what to do about it; empty for those that suspects or --metric explain. */
struct sentence advise_on_cause(const struct profile *profile, const struct process_growth *growth,
                                enum growth_cause cause);

#endif
