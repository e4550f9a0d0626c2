/* Stops the threads of a process for a moment, in a way that it does not notice.
 *
 * They are stopped with ptrace and not with a signal. So Linux lets them go on by itself if
 * profview dies, or as soon as the thread that stopped them ends.
 *
 * Stopping a thread interrupts its system call. Linux then takes most calls up again, but
 * epoll_wait fails with EINTR, and a write can come back half done. So a thread that sleeps in such
 * a call is left alone and only watched. If it wakes, the copy is of no use. The next attempt then
 * stops that thread too, and has its call made again. It has only just begun to wait, so little is
 * added to its timeout. */
#ifndef HEAP_MEMORY_FREEZER_H
#define HEAP_MEMORY_FREEZER_H

#include "base/map.h"
#include "heap/memory/dump.h"

/* Set the process, and leave the rest zero. All calls must come from one thread. */
struct freezer {
    pid_t pid;
    ARRAY(struct frozen_thread) threads;
    struct map
        switches; /* for each sleeper: its count of context switches when it was first seen */
    bool stops_sleepers;
};

/* The first thread that has not exited, through which the memory can be read; otherwise 0. */
pid_t freezer_find_thread(pid_t pid);

/* Takes note of the sleepers, so that those that wake meanwhile can be stopped at once. */
bool freezer_look(struct freezer *freezer, struct error *err);

/* Gives the dump its threads. Thaw them even if this fails. */
bool freezer_stop(struct freezer *freezer, struct dump *dump, struct error *err);

/* Whether every thread that was left alone has slept all the time. */
bool freezer_has_held(const struct freezer *freezer);

void freezer_thaw(struct freezer *freezer);
void freezer_free(struct freezer *freezer);

#endif
