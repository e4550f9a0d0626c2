#include "tui/loader.h"

#include <assert.h>
#include <signal.h>
#include <string.h>

#include "base/system.h"

static void *load(void *context)
{
    struct loader *loader = context;
    if (loader->kind == LOAD_GROWTH)
        loader->result = session_follow(loader->old, &loader->error);
    else
        loader->result =
            session_replace(loader->old, loader->kind == LOAD_COMPARISON, &loader->error);
    atomic_store(&loader->is_done, true);
    return NULL;
}

bool loader_start(struct loader *loader, enum load_kind kind, struct session *session,
                  struct error *err)
{
    assert(loader->kind == LOAD_NOTHING && kind != LOAD_NOTHING);
    loader->kind = kind;
    loader->old = session;
    atomic_store(&loader->is_done, false);

    /* The thread inherits the mask, which leaves the terminal's signals to the one that draws. */
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP, SIGWINCH};
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&blocked, signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = system_start_thread(&loader->thread, load, loader);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        loader->kind = LOAD_NOTHING;
        return error_set(err, "cannot start a thread: %s", strerror(failure));
    }
    return true;
}

bool loader_is_done(struct loader *loader)
{
    return loader->kind != LOAD_NOTHING && atomic_load(&loader->is_done);
}

struct session *loader_finish(struct loader *loader, struct error *err)
{
    assert(loader->kind != LOAD_NOTHING);
    pthread_join(loader->thread, NULL);
    loader->kind = LOAD_NOTHING;
    if (!loader->result)
        *err = loader->error;
    return loader->result;
}
