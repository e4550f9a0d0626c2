/* The first part of a Spacetime file: snapshots and events, written while the program runs. */
#ifndef READ_SPACETIME_RECORDS_H
#define READ_SPACETIME_RECORDS_H

#include "read/spacetime/measurements.h"

/* Start from a zeroed one. It shares nothing with a profile, so that another thread can fill that.
 */
struct records {
    struct names names;
    ARRAY(struct event) events;
    size_t damaged_count;      /* records that were left out */
    struct error first_damage; /* why the first of them was */
};

/* Reads up to and including the end mark. The changes that snapshots add to the measurements have
 * an annotation for their `node`. After a failure, the records before it are still good. */
bool records_read(struct marshal *m, struct records *records, struct measurements *measurements,
                  struct error *err);

/* Ends where records_read() does, but reads only headers. */
bool records_skip(struct marshal *m, struct error *err);

/* Gives the profile the events, and a warning if records were left out. */
bool records_install(const struct records *records, struct profile *profile, struct error *err);

void records_free(struct records *records);

#endif
