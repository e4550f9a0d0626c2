#include "http/gate.h"

#include <assert.h>
#include <time.h>

#include "base/cancel.h"

#define NANOSECONDS 1000000000L
#define CHECK_INTERVAL (NANOSECONDS / 10) /* how often a waiter asks whether it is still wanted */

/* It lives on its thread's stack. */
struct gate_waiter {
    struct gate_waiter *next;
    pthread_cond_t woken;
    bool has_place;
};

void gate_init(struct gate *gate, size_t places)
{
    *gate = (struct gate){.free_places = places};
    pthread_mutex_init(&gate->lock, NULL);
}

void gate_free(struct gate *gate)
{
    assert(!gate->first_waiter);
    pthread_mutex_destroy(&gate->lock);
}

/* The link that points to this waiter; for NULL, the end of the queue. */
static struct gate_waiter **find_link(struct gate *gate, const struct gate_waiter *waiter)
{
    struct gate_waiter **link = &gate->first_waiter;
    while (*link != waiter)
        link = &(*link)->next;
    return link;
}

static void wait_a_while(struct gate *gate, struct gate_waiter *waiter)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += CHECK_INTERVAL;
    until.tv_sec += until.tv_nsec / NANOSECONDS;
    until.tv_nsec %= NANOSECONDS;
    pthread_cond_timedwait(&waiter->woken, &gate->lock, &until);
}

/* The caller holds the lock. */
static bool wait_for_place(struct gate *gate, struct error *err)
{
    struct gate_waiter waiter = {.woken = PTHREAD_COND_INITIALIZER};
    *find_link(gate, NULL) = &waiter;
    while (!waiter.has_place && cancel_check(err))
        wait_a_while(gate, &waiter);
    if (!waiter.has_place)
        *find_link(gate, &waiter) = waiter.next;
    pthread_cond_destroy(&waiter.woken);
    return waiter.has_place;
}

bool gate_enter(struct gate *gate, struct error *err)
{
    pthread_mutex_lock(&gate->lock);
    bool has_place = gate->free_places > 0;
    if (has_place)
        gate->free_places--;
    else
        has_place = wait_for_place(gate, err);
    pthread_mutex_unlock(&gate->lock);
    if (!has_place)
        return false;

    /* The work may have been called off since the last check. */
    if (cancel_check(err))
        return true;
    gate_leave(gate);
    return false;
}

void gate_leave(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    struct gate_waiter *waiter = gate->first_waiter;
    if (waiter) {
        assert(gate->free_places == 0);
        gate->first_waiter = waiter->next;
        waiter->has_place = true;
        pthread_cond_signal(&waiter->woken);
    } else {
        gate->free_places++;
    }
    pthread_mutex_unlock(&gate->lock);
}
