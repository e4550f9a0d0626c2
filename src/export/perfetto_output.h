/* Where a Perfetto trace's packets go: to a stream, as they are or compressed. The format has a
 * packet that holds a run of other packets, deflated. */
#ifndef EXPORT_PERFETTO_OUTPUT_H
#define EXPORT_PERFETTO_OUTPUT_H

#include <stdio.h>

#include "base/error.h"
#include "perfetto/wire.h"

#define PERFETTO_BATCH_RUNS 16 /* so many runs are compressed at once, on all cores */

struct packet_run {
    struct wire plain, compressed;
};

/* Set the stream, and leave the rest zero. */
struct perfetto_output {
    FILE *stream;
    bool compressing;
    struct packet_run runs[PERFETTO_BATCH_RUNS];
    size_t full_runs; /* the next one is being filled */
};

/* A pftrace_writer, whose context is the output. */
int perfetto_output_write(void *context, const void *packets, size_t size);

/* Writes the runs that are held back. Returns 0, or an errno value. */
int perfetto_output_flush(struct perfetto_output *output);

void perfetto_output_free(struct perfetto_output *output);

#endif
