/* Two stages of work, of which the first feeds the second from another core. The caller keeps
 * PIPELINE_SLOTS buffers, which go round between them. */
#ifndef BASE_PIPELINE_H
#define BASE_PIPELINE_H

#include <stddef.h>

#include "base/error.h"

#define PIPELINE_SLOTS 8

/* The first stage fills a slot, and sets `*last` if no more will come. */
typedef bool pipeline_filler(void *context, size_t slot, bool *last, struct error *err);
typedef bool pipeline_drainer(void *context, size_t slot, struct error *err);

/* Drains each slot that was filled, in order. The caller's thread fills; it also drains if there is
 * no other. The error is that of the earliest slot, whatever the number of threads. */
bool pipeline_run(pipeline_filler *fill, pipeline_drainer *drain, void *context, struct error *err);

#endif
