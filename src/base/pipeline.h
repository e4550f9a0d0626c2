/* One stage of work that runs ahead of its user, on another core. The user keeps PIPELINE_SLOTS
 * buffers, which go round between them. Without a second thread, a slot is filled when it is taken,
 * and the results are the same. */
#ifndef BASE_PIPELINE_H
#define BASE_PIPELINE_H

#include <pthread.h>
#include <stddef.h>

#include "base/error.h"

#define PIPELINE_SLOTS 8

/* Fills a slot, and sets `*last` if no more will come. */
typedef bool pipeline_filler(void *context, size_t slot, bool *last, struct error *err);

struct pipeline {
    pipeline_filler *fill;
    void *context;
    bool threaded;
    pthread_t thread;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t moved;
    size_t filled, taken; /* slots so far; the user holds the latest that it took */
    bool ended, failed;   /* the filler has */
    bool stopped;         /* the user has */
    struct error error;
};

void pipeline_start(struct pipeline *line, pipeline_filler *fill, void *context);

enum pipeline_result {
    PIPELINE_SLOT,
    PIPELINE_END,
    PIPELINE_FAILED,
};

/* Gives back the slot that was taken before, and waits for the next. */
enum pipeline_result pipeline_take(struct pipeline *line, size_t *slot, struct error *err);

/* Waits for the slot that is being filled, if any. No more are. */
void pipeline_stop(struct pipeline *line);

#endif
