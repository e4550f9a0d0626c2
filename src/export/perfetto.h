/* What the parts of the Perfetto export share. A failure of the trace itself is remembered there,
 * and reported once at the end. */
#ifndef EXPORT_PERFETTO_H
#define EXPORT_PERFETTO_H

#include <math.h>

#include "base/units.h"
#include "export/export.h"
#include "export/perfetto_output.h"
#include "perfetto/pftrace.h"
#include "query/summary.h"

struct perfetto {
    struct pftrace *trace;
    struct perfetto_output output; /* which the trace writes to */
    pftrace_track process;
    struct engine *engine;
    struct profile *profile;
    bool shows_native_heap; /* and not OCaml's */
    bool shows_holders;
    struct query query;     /* for the profile's first metric */
    struct summary summary; /* of that query */
    double start, end;      /* the stretch of time to write; infinite where it is open */
};

/* A time on the trace's clock. An instruction or a cycle lasts one nanosecond. */
static inline int64_t perfetto_time(const struct perfetto *perfetto, double time)
{
    double nanoseconds = units_are_seconds(perfetto->profile->time_unit) ? time * 1e9 : time;
    return llround(fmin(fmax(nanoseconds, 0), 9e18));
}

/* Each writes nothing for a profile that has none. */
bool perfetto_write_heap(struct perfetto *perfetto, struct error *err);
bool perfetto_write_samples(struct perfetto *perfetto, struct error *err);
bool perfetto_write_slices(struct perfetto *perfetto, struct error *err);

#endif
