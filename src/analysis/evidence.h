/* Whether a profile has what it takes to give an all-clear. */
#ifndef ANALYSIS_EVIDENCE_H
#define ANALYSIS_EVIDENCE_H

#include "analysis/undecided.h"
#include "query/plan.h"

/* Tells whether at least so many samples were taken in a trace after one tick, up to another. */
bool evidence_has_samples(struct profile *profile, int64_t after, int64_t last, int64_t least,
                          bool *has_them, struct error *err);

/* What one side of a plan lacks under its filters, or DECIDED. */
bool evidence_find_lack(const struct side *side, enum undecided *lack, struct error *err);

/* The standard error that sampling gives one side's total; 0 for an exact one. The plan must have
 * neither a path nor a range. */
bool evidence_find_error(const struct side *side, double *error, struct error *err);

/* How much the collector's timing can add to one side's level: the fall that recurs in it as
 * garbage is freed. It is 0 for anything but a level in a trace. */
bool evidence_find_swing(const struct side *side, double *swing, struct error *err);

#endif
