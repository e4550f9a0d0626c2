/* Finds the holders in a copy of the heap, joins the sampled blocks to them, and writes both. */
#ifndef RECORD_JOINING_H
#define RECORD_JOINING_H

#include "record/snapshots.h"
#include "record/transcript.h"

/* Fills empty holdings, and writes all of the snapshot but its end. The dump is used up. A failure
 * leaves the recording as it was, unless memory ran out. */
bool joining_begin_snapshot(struct transcript *transcript, struct heap_copy *copy,
                            struct holdings *holdings, struct error *err);

#endif
