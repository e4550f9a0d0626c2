/* Reads a file that has changed on a thread of its own, so that keys keep working meanwhile. */
#ifndef TUI_LOADER_H
#define TUI_LOADER_H

#include <pthread.h>
#include <stdatomic.h>

#include "session/session.h"

enum load_kind {
    LOAD_NOTHING,
    LOAD_GROWTH,
    LOAD_NEW_RUN,
    LOAD_COMPARISON,
};

/* It starts zeroed. */
struct loader {
    enum load_kind kind; /* from loader_start() to loader_finish() */
    pthread_t thread;
    atomic_bool is_done; /* until then, the rest is the thread's */
    struct session *old, *result;
    struct error error;
};

/* The session must stay open until loader_finish(). */
bool loader_start(struct loader *loader, enum load_kind kind, struct session *session,
                  struct error *err);

/* Whether loader_finish() has something to give at once. */
bool loader_is_done(struct loader *loader);

/* Waits for the new session. NULL on failure. */
struct session *loader_finish(struct loader *loader, struct error *err);

#endif
