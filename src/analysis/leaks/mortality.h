/* Whether a trace's collections bear out a curve's rise, given how many of its blocks die.
 *
 * Stacks that keep all that they bring into the major heap need only one collection to show it.
 * Those that also make garbage, or whose old blocks die as a queue's do, need several. */
#ifndef ANALYSIS_LEAKS_MORTALITY_H
#define ANALYSIS_LEAKS_MORTALITY_H

#include "analysis/leaks/finding.h"

/* Lowers the standing of a rise that is not borne out, and says why. */
void mortality_weigh_rise(const struct curve *curve, struct finding *finding);

/* The same for a curve that shows no trend. */
void mortality_weigh_thin(const struct curve *curve, struct finding *finding);

/* Over the last two thirds of the run. */
bool mortality_is_mostly_garbage(const struct curve *curve);

#endif
