/* Lets only so many threads do some kind of work at once. The others wait, in order of arrival. */
#ifndef HTTP_GATE_H
#define HTTP_GATE_H

#include <pthread.h>
#include <stddef.h>

#include "base/error.h"

struct gate {
    pthread_mutex_t lock; /* guards the rest */
    size_t free_places;
    struct gate_waiter *first_waiter;
};

void gate_init(struct gate *gate, size_t places);
void gate_free(struct gate *gate);

/* Waits for a place. False, without one, if the thread's work is called off meanwhile. */
bool gate_enter(struct gate *gate, struct error *err);

/* Gives a place back. Any thread may. */
void gate_leave(struct gate *gate);

#endif
