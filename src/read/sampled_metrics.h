/* The metrics of a heap that Gc.Memprof sampled, whichever format its samples came in. */
#ifndef READ_SAMPLED_METRICS_H
#define READ_SAMPLED_METRICS_H

#include "model/profile.h"

/* The profile has its sample rate and the size of its words. */
bool sampled_metrics_add(struct profile *profile, struct error *err);

#endif
