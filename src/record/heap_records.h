/* Writes heap snapshots into a recording. Each has only what differs from the one before. */
#ifndef RECORD_HEAP_RECORDS_H
#define RECORD_HEAP_RECORDS_H

#include "heap/holdings.h"
#include "record/encoder.h"

/* It starts out zeroed. */
struct heap_records {
    ARRAY(struct written_holder) holders;
    struct map holder_numbers; /* from a hash of what they are */
    ARRAY(struct written_samples) samples;
    struct map sample_places; /* from a holder's number and a node */
    ARRAY(uint32_t) numbers;  /* of the holders of the snapshot that is being written */
};

/* Call these in order for each snapshot, and the second for each sampled block. Its holder is an
 * index into the holdings, or NO_HOLDER. The first two are false when memory runs out. */
bool heap_records_begin(struct heap_records *records, struct encoder *encoder,
                        const struct holdings *holdings);
bool heap_records_add_block(struct heap_records *records, uint32_t holder,
                            const struct sampled_block *block);
void heap_records_end(struct heap_records *records, struct encoder *encoder, int64_t time,
                      const struct held_totals *totals);

void heap_records_free(struct heap_records *records);

#endif
