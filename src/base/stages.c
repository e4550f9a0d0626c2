/* A thread for each stage would leave it to the system which of them waits for a core, and it does
 * not know which is the slowest. Here a thread stays with its stage for as long as that has work,
 * and then takes another. The slowest stage never runs out of work, and so keeps a core. */
#include "base/stages.h"

#include <assert.h>
#include <pthread.h>
#include <stdint.h>

#include "base/parallel.h"

struct run {
    stage *const *stages;
    size_t count;
    void *context;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t moved;
    size_t done[STAGE_LIMIT]; /* batches */
    bool is_running[STAGE_LIMIT];
    size_t end;      /* no batch from here on is wanted */
    bool has_failed; /* batch `end` has */
    struct error *err;
};

static bool can_run(const struct run *run, size_t index)
{
    if (run->is_running[index] || run->done[index] >= run->end)
        return false;
    if (index > 0)
        return run->done[index] < run->done[index - 1];
    return run->done[0] < run->done[run->count - 1] + STAGE_SLOTS;
}

/* It needs the lock, and lets go of it meanwhile. */
static void run_batch(struct run *run, size_t index)
{
    size_t batch = run->done[index];
    bool is_last = false;
    struct error err;
    run->is_running[index] = true;
    pthread_mutex_unlock(&run->lock);
    bool ok = run->stages[index](run->context, batch % STAGE_SLOTS, &is_last, &err);
    pthread_mutex_lock(&run->lock);
    run->is_running[index] = false;
    run->done[index]++;
    if (batch >= run->end)
        return;
    if (!ok) {
        run->end = batch;
        run->has_failed = true;
        *run->err = err;
    } else if (is_last) {
        run->end = batch + 1;
    }
}

static bool share_work(void *context, size_t thread, struct error *err)
{
    (void)thread, (void)err;
    struct run *run = context;
    size_t index = 0;
    pthread_mutex_lock(&run->lock);
    while (run->done[run->count - 1] < run->end) {
        size_t tried = 0;
        for (; tried < run->count && !can_run(run, index); tried++)
            index = (index + 1) % run->count;
        if (tried == run->count) {
            pthread_cond_wait(&run->moved, &run->lock);
            continue;
        }
        run_batch(run, index);
        pthread_cond_broadcast(&run->moved);
    }
    pthread_mutex_unlock(&run->lock);
    return true;
}

bool stages_run(stage *const *stages, size_t count, void *context, struct error *err)
{
    assert(count > 0 && count <= STAGE_LIMIT);
    struct run run = {
        .stages = stages,
        .count = count,
        .context = context,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .moved = PTHREAD_COND_INITIALIZER,
        .end = SIZE_MAX,
        .err = err,
    };
    bool ok = parallel_run(share_work, &run, count, err);
    pthread_cond_destroy(&run.moved);
    pthread_mutex_destroy(&run.lock);
    return ok && !run.has_failed;
}
