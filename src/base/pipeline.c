#include "base/pipeline.h"

#include <pthread.h>

#include "base/parallel.h"

struct pipeline {
    pipeline_drainer *drain;
    void *context;
    struct error drain_error;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t moved;
    size_t filled, drained; /* slots so far */
    bool closed;            /* no more will be filled */
    bool drain_failed;
};

static void *drain_all(void *argument)
{
    struct pipeline *line = argument;
    pthread_mutex_lock(&line->lock);
    while (!line->drain_failed && (line->drained < line->filled || !line->closed)) {
        if (line->drained == line->filled) {
            pthread_cond_wait(&line->moved, &line->lock);
            continue;
        }
        size_t slot = line->drained % PIPELINE_SLOTS;
        pthread_mutex_unlock(&line->lock);
        bool ok = line->drain(line->context, slot, &line->drain_error);
        pthread_mutex_lock(&line->lock);
        line->drain_failed = !ok;
        line->drained++;
        pthread_cond_signal(&line->moved);
    }
    pthread_mutex_unlock(&line->lock);
    return NULL;
}

/* Waits until the next slot is free. Returns whether it is wanted. */
static bool hand_over(struct pipeline *line, bool filled, bool last)
{
    pthread_mutex_lock(&line->lock);
    line->filled += filled;
    line->closed = last || !filled;
    pthread_cond_signal(&line->moved);
    while (!line->closed && !line->drain_failed && line->filled - line->drained == PIPELINE_SLOTS)
        pthread_cond_wait(&line->moved, &line->lock);
    bool wanted = !line->closed && !line->drain_failed;
    pthread_mutex_unlock(&line->lock);
    return wanted;
}

static bool run_alone(pipeline_filler *fill, pipeline_drainer *drain, void *context,
                      struct error *err)
{
    for (bool last = false; !last;)
        if (!fill(context, 0, &last, err) || !drain(context, 0, err))
            return false;
    return true;
}

bool pipeline_run(pipeline_filler *fill, pipeline_drainer *drain, void *context, struct error *err)
{
    struct pipeline line = {.drain = drain,
                            .context = context,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .moved = PTHREAD_COND_INITIALIZER};
    pthread_t thread;
    if (parallel_threads() < 2 || pthread_create(&thread, NULL, drain_all, &line) != 0)
        return run_alone(fill, drain, context, err);
    bool ok, last = false;
    do
        ok = fill(context, line.filled % PIPELINE_SLOTS, &last, err);
    while (hand_over(&line, ok, last));
    pthread_join(thread, NULL);
    pthread_cond_destroy(&line.moved);
    pthread_mutex_destroy(&line.lock);
    if (line.drain_failed)
        *err = line.drain_error;
    return ok && !line.drain_failed;
}
