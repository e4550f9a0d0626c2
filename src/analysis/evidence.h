/* Whether a profile has what it takes to give an all-clear. */
#ifndef ANALYSIS_EVIDENCE_H
#define ANALYSIS_EVIDENCE_H

#include "analysis/undecided.h"
#include "query/plan.h"

/* What one side of a plan lacks under these filters, or DECIDED. Its blocks must be loaded. */
enum undecided evidence_lack(const struct side *side, const struct block_filter *filter);

/* The standard error that sampling gives one side's total; 0 for an exact one. Its blocks must be
 * loaded, and the plan must have neither a path nor a range. */
double evidence_error(const struct side *side, const struct block_filter *filter);

/* How much the collector's timing can add to one side's level: the fall that recurs in it as
 * garbage is freed. It is 0 for anything but a level in a trace. */
double evidence_swing(const struct side *side);

#endif
