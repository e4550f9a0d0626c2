/* A progress bar on standard error. It appears only on a terminal, and only once the work has
 * taken long enough to notice. Every function takes NULL for "no bar". */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *label;
    bool enabled, drawn;
    double next_draw; /* on the monotonic clock */
};

void progress_start(struct progress *progress, const char *label);

/* `total` is 0 when it is unknown. Cheap, but for one thread at a time. */
void progress_update(struct progress *progress, uint64_t done, uint64_t total);

/* Erases the bar. */
void progress_end(struct progress *progress);

#endif
