/* One recording from a probe into a capture file. The file is the probe's stream as it came, and is
 * written as it comes, so that it is good however the recording ends. */
#ifndef PROBE_RECORDING_H
#define PROBE_RECORDING_H

#include <signal.h>

#include "read/pico_record.h"
#include "record/probe/probe.h"

struct recording_status {
    struct pico_count count;
    double seconds; /* since sampling began */
    bool unplugged;
};

struct recording_options {
    const char *device;
    const char *output; /* "-" is standard output */
    struct probe_settings settings;
    double duration;                                     /* in seconds; 0 for no end */
    const volatile sig_atomic_t *interrupted;            /* ends the recording once it is set */
    void (*show)(const struct recording_status *status); /* called a few times a second; or NULL */
};

/* An older file is replaced only when the first bytes come, and none coming is an error. */
bool recording_run(const struct recording_options *options, struct recording_status *status,
                   struct error *err);

#endif
