/* Batches that each go through the same stages. A stage takes the batches in order and one at a
 * time, so it can keep state, but different stages run at once. The user keeps STAGE_SLOTS buffers,
 * which go round. */
#ifndef BASE_STAGES_H
#define BASE_STAGES_H

#include <stddef.h>

#include "base/error.h"

#define STAGE_SLOTS 8
#define STAGE_LIMIT 4

/* The first stage fills the slot, and sets `*is_last` if no more will come. */
typedef bool stage(void *context, size_t slot, bool *is_last, struct error *err);

/* The error is that of the first batch that fails. */
bool stages_run(stage *const *stages, size_t count, void *context, struct error *err);

#endif
