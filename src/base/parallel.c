#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/cancel.h"
#include "base/system.h"
#include "base/units.h"

#define THREAD_LIMIT 16
#define LEAST_JOB_SIZE 10000 /* items; fewer take less time than starting a thread */

struct work {
    parallel_job *job;
    void *context;
    size_t count;
    struct cancel *cancel;           /* the caller's, */
    const struct activity *activity; /* and so is this */
    atomic_size_t next;
    pthread_mutex_t lock; /* guards the two below */
    size_t first_failed;  /* `count` while none has */
    struct error *err;
};

size_t parallel_threads(void)
{
    const char *setting = getenv("PROFVIEW_THREADS");
    int64_t count;
    if (!setting || !units_parse_integer(setting, 1, INT64_MAX, &count))
        count = system_core_count();
    return count < 1 ? 1 : count > THREAD_LIMIT ? THREAD_LIMIT : (size_t)count;
}

static void *take_jobs(void *argument)
{
    struct work *work = argument;
    cancel_use(work->cancel);
    error_set_activity(work->activity);
    for (size_t index; (index = work->next++) < work->count;) {
        struct error err;
        if (work->job(work->context, index, &err))
            continue;
        work->next = work->count; /* every earlier job has been started */
        pthread_mutex_lock(&work->lock);
        if (index < work->first_failed) {
            work->first_failed = index;
            *work->err = err;
        }
        pthread_mutex_unlock(&work->lock);
    }
    return NULL;
}

bool parallel_run(parallel_job *job, void *context, size_t count, struct error *err)
{
    struct work work = {.job = job,
                        .context = context,
                        .count = count,
                        .cancel = cancel_current(),
                        .activity = error_activity(),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .first_failed = count,
                        .err = err};
    size_t wanted = count < 2 ? 1 : parallel_threads(), started = 0;
    pthread_t threads[THREAD_LIMIT];
    while (started + 1 < wanted && started + 1 < count &&
           system_start_thread(&threads[started], take_jobs, &work) == 0)
        started++;
    take_jobs(&work);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    pthread_mutex_destroy(&work.lock);
    return work.first_failed == count;
}

size_t parallel_job_count(size_t items)
{
    /* More jobs than threads, since they do not take equally long. */
    size_t threads = parallel_threads(), most = threads > 1 ? 2 * threads : 1;
    size_t worthwhile = 1 + items / LEAST_JOB_SIZE;
    return worthwhile < most ? worthwhile : most;
}

struct index_range parallel_job_range(size_t items, size_t job_count, size_t index)
{
    size_t size = items / job_count;
    return (struct index_range){index * size, index + 1 < job_count ? (index + 1) * size : items};
}
