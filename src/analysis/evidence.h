/* Whether a profile has what it takes to give an all-clear. */
#ifndef ANALYSIS_EVIDENCE_H
#define ANALYSIS_EVIDENCE_H

#include "analysis/undecided.h"
#include "query/plan.h"

/* Whether at least so many samples were taken after one tick, up to another. */
bool evidence_has_samples(const struct profile *profile, int64_t after, int64_t last,
                          int64_t least);

/* What one side of a plan lacks under its filters, or DECIDED. Its blocks must be loaded. */
enum undecided evidence_lack(const struct side *side);

/* The standard error that sampling gives one side's total; 0 for an exact one. Its blocks must be
 * loaded, and the plan must have neither a path nor a range. */
double evidence_error(const struct side *side);

/* How much the collector's timing can add to one side's level: the fall that recurs in it as
 * garbage is freed. It is 0 for anything but a level in a trace. */
double evidence_swing(const struct side *side);

#endif
