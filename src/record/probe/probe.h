/* The serial port of an RP2040 probe (pico_debug's profiler), and its commands. The probe answers
 * none of them: it only sends samples. */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define PROBE_INTERVAL_LIMIT 65535 /* milliseconds */

struct probe {
    const char *path;
    int fd;
};

struct probe_settings {
    unsigned interval; /* milliseconds between rounds of samples, from 1 */
    bool core0_only;
    bool reset; /* restart the target's program */
};

/* Opens the port in raw mode, with DTR high. */
bool probe_open(struct probe *probe, const char *path, struct error *err);
void probe_close(struct probe *probe);

bool probe_start(struct probe *probe, const struct probe_settings *settings, struct error *err);
bool probe_stop(struct probe *probe, struct error *err);

#define PROBE_GONE (-1)

/* Waits up to `timeout` milliseconds for bytes, and returns how many it stored: 0 if none came or a
 * signal did, and PROBE_GONE once the device is unplugged. */
long probe_receive(struct probe *probe, uint8_t *bytes, size_t size, int timeout);

#endif
