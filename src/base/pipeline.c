#include "base/pipeline.h"

#include "base/parallel.h"
#include "base/system.h"

/* Each of these two needs the lock. This one lets go of it meanwhile. */
static void fill_next(struct pipeline *line)
{
    size_t slot = line->filled % PIPELINE_SLOTS;
    bool last = false;
    pthread_mutex_unlock(&line->lock);
    bool ok = line->fill(line->context, slot, &last, &line->error);
    pthread_mutex_lock(&line->lock);
    line->filled += ok;
    line->failed = !ok;
    line->ended = last || !ok;
}

static size_t ready_slots(const struct pipeline *line)
{
    return line->filled - line->taken;
}

static void *fill_all(void *argument)
{
    struct pipeline *line = argument;
    pthread_mutex_lock(&line->lock);
    while (!line->ended && !line->stopped) {
        if (ready_slots(line) == PIPELINE_SLOTS - 1) {
            pthread_cond_wait(&line->moved, &line->lock);
        } else {
            fill_next(line);
            pthread_cond_signal(&line->moved);
        }
    }
    pthread_mutex_unlock(&line->lock);
    return NULL;
}

void pipeline_start(struct pipeline *line, pipeline_filler *fill, void *context)
{
    *line = (struct pipeline){.fill = fill, .context = context};
    pthread_mutex_init(&line->lock, NULL);
    pthread_cond_init(&line->moved, NULL);
    line->threaded =
        parallel_threads() > 1 && system_start_thread(&line->thread, fill_all, line) == 0;
}

enum pipeline_result pipeline_take(struct pipeline *line, size_t *slot, struct error *err)
{
    pthread_mutex_lock(&line->lock);
    while (!ready_slots(line) && !line->ended) {
        if (line->threaded)
            pthread_cond_wait(&line->moved, &line->lock);
        else
            fill_next(line);
    }
    enum pipeline_result result = ready_slots(line) ? PIPELINE_SLOT
                                  : line->failed    ? PIPELINE_FAILED
                                                    : PIPELINE_END;
    if (result == PIPELINE_SLOT)
        *slot = line->taken++ % PIPELINE_SLOTS;
    else if (result == PIPELINE_FAILED)
        *err = line->error;
    if (ready_slots(line) < PIPELINE_SLOTS / 2) /* waking it for each slot would cost too much */
        pthread_cond_signal(&line->moved);
    pthread_mutex_unlock(&line->lock);
    return result;
}

void pipeline_stop(struct pipeline *line)
{
    pthread_mutex_lock(&line->lock);
    line->stopped = true;
    pthread_cond_signal(&line->moved);
    pthread_mutex_unlock(&line->lock);
    if (line->threaded)
        pthread_join(line->thread, NULL);
    pthread_cond_destroy(&line->moved);
    pthread_mutex_destroy(&line->lock);
}
