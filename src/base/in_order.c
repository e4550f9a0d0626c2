/* Every thread does the same: it takes the next piece if that is made and nobody else is taking,
 * and otherwise makes a new one. So a thread waits only when all slots are in use. */
#include "base/in_order.h"

#include <pthread.h>

#include "base/cancel.h"
#include "base/parallel.h"

struct run {
    const struct in_order *work;
    size_t slot_count;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t moved;
    size_t started, taken; /* pieces so far */
    size_t end;            /* no piece from here on is started */
    bool is_taking;
    bool is_made[IN_ORDER_SLOTS];
    bool has_failed; /* piece `end` has */
    struct error *err;
};

/* The pieces before a failed one are still taken, in case one of them fails too or is the last that
 * is wanted. */
static void end_at(struct run *run, size_t piece, const struct error *failure)
{
    if (piece > run->end || (piece == run->end && failure))
        return;
    run->end = piece;
    run->has_failed = failure != NULL;
    if (failure)
        *run->err = *failure;
}

/* Each of these two needs the lock, and lets go of it meanwhile. */
static void make_next(struct run *run)
{
    size_t piece = run->started++;
    size_t slot = piece % run->slot_count;
    struct error err;
    pthread_mutex_unlock(&run->lock);
    bool ok = cancel_check(&err) && run->work->make(run->work->context, piece, slot, &err);
    pthread_mutex_lock(&run->lock);
    run->is_made[slot] = ok;
    if (!ok)
        end_at(run, piece, &err);
}

static void take_next(struct run *run)
{
    size_t piece = run->taken;
    size_t slot = piece % run->slot_count;
    struct error err;
    bool done = false;
    run->is_taking = true;
    pthread_mutex_unlock(&run->lock);
    bool ok = !run->work->take || run->work->take(run->work->context, piece, slot, &done, &err);
    pthread_mutex_lock(&run->lock);
    run->is_taking = false;
    run->is_made[slot] = false;
    run->taken++;
    if (!ok)
        end_at(run, piece, &err);
    else if (done)
        end_at(run, piece + 1, NULL);
}

static bool share_work(void *context, size_t thread, struct error *err)
{
    (void)thread, (void)err;
    struct run *run = context;
    pthread_mutex_lock(&run->lock);
    while (run->taken < run->end) {
        if (!run->is_taking && run->is_made[run->taken % run->slot_count]) {
            take_next(run);
        } else if (run->started < run->end && run->started < run->taken + run->slot_count) {
            make_next(run);
        } else {
            pthread_cond_wait(&run->moved, &run->lock);
            continue;
        }
        pthread_cond_broadcast(&run->moved);
    }
    pthread_mutex_unlock(&run->lock);
    return true;
}

bool in_order_run(const struct in_order *work, struct error *err)
{
    size_t threads = parallel_threads();
    if (threads > work->count)
        threads = work->count;
    struct run run = {
        .work = work,
        .slot_count = 2 * threads < IN_ORDER_SLOTS ? 2 * threads : IN_ORDER_SLOTS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .moved = PTHREAD_COND_INITIALIZER,
        .end = work->count,
        .err = err,
    };
    bool ok = parallel_run(share_work, &run, threads, err);
    pthread_cond_destroy(&run.moved);
    pthread_mutex_destroy(&run.lock);
    return ok && !run.has_failed;
}
