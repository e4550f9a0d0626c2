/* Copies the memory of a running process, which is paused for just that long. */
#ifndef HEAP_CAPTURE_H
#define HEAP_CAPTURE_H

#include "heap/snapshot.h"

struct capture {
    pid_t pid;
    int patience; /* milliseconds to wait for the collector to finish moving blocks */
    /* The address of the ucontext_t of a thread that waits in a signal handler, or 0. That thread
     * is taken to be where the signal found it. */
    uint64_t signal_context;

    /* Unless it is NULL, this is called every few milliseconds, and last while the process is still
     * paused. It runs on another thread, while the caller's waits. */
    void (*tend)(void *context);
    void *context;

    /* Results. */
    uint64_t time;  /* of the pause's start, in nanoseconds on the monotonic clock */
    int64_t paused; /* nanoseconds, the failed attempts included */
    bool is_busy;   /* the failure was only that the collector never rested */
};

/* Fills an empty dump, which must be freed even if this fails. */
bool capture_take(struct capture *capture, struct inspector *inspector, struct dump *dump,
                  struct error *err);

/* About how many bytes that would copy. */
int64_t capture_size(pid_t pid);

/* How much free memory it takes to copy so many, and to find their holders. */
static inline int64_t capture_room_needed(int64_t size)
{
    return size + size / 2;
}

#endif
