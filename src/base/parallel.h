/* Independent jobs on the available cores. PROFVIEW_THREADS limits their number. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

#include "base/error.h"

typedef bool parallel_job(void *context, size_t index, struct error *err);

/* At least 1. */
size_t parallel_threads(void);

/* Runs job(context, i) for each i below `count`, starting them in order, and waits for them all.
 * The caller's thread takes part, and may be the only one: a job must not wait for a later one.
 * If some fail, the error is that of the lowest index. What calls off the caller's work
 * (base/cancel.h) calls off that of every job. */
bool parallel_run(parallel_job *job, void *context, size_t count, struct error *err);

/* For one pass over many items: how many jobs it is worth, and the items of one job. */
struct index_range {
    size_t first, end;
};

size_t parallel_job_count(size_t items);
struct index_range parallel_job_range(size_t items, size_t job_count, size_t index);

#endif
