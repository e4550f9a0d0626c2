/* Counts the holders of each edition of a session. */
#include "http/served.h"

#include <pthread.h>

struct served {
    struct edition *newest;    /* this struct is one of its holders */
    pthread_mutex_t lock;      /* never held for long */
    pthread_mutex_t reloading; /* so that many requests to reload read the file once */
};

/* Takes over the session, even on failure. */
static struct edition *edition_new(struct session *session, int generation, struct error *err)
{
    struct edition *edition = malloc(sizeof *edition);
    if (!edition) {
        session_close(session);
        error_memory(err);
        return NULL;
    }
    *edition = (struct edition){.session = session, .generation = generation, .holders = 1};
    return edition;
}

static void edition_free(struct edition *edition)
{
    session_close(edition->session);
    free(edition);
}

struct served *served_new(struct session *session, struct error *err)
{
    struct edition *edition = edition_new(session, 0, err);
    if (!edition)
        return NULL;
    struct served *served = malloc(sizeof *served);
    if (!served) {
        edition_free(edition);
        error_memory(err);
        return NULL;
    }
    served->newest = edition;
    pthread_mutex_init(&served->lock, NULL);
    pthread_mutex_init(&served->reloading, NULL);
    return served;
}

void served_free(struct served *served)
{
    edition_free(served->newest);
    pthread_mutex_destroy(&served->lock);
    pthread_mutex_destroy(&served->reloading);
    free(served);
}

struct edition *served_hold(struct served *served)
{
    pthread_mutex_lock(&served->lock);
    struct edition *edition = served->newest;
    edition->holders++;
    pthread_mutex_unlock(&served->lock);
    return edition;
}

void served_release(struct served *served, struct edition *edition)
{
    pthread_mutex_lock(&served->lock);
    bool last = --edition->holders == 0;
    pthread_mutex_unlock(&served->lock);
    if (last)
        edition_free(edition);
}

/* The caller holds `reloading`, so nobody else changes `newest`. */
static bool replace_newest(struct served *served, struct error *err)
{
    struct edition *old = served->newest;
    struct session_options options = old->session->options;
    options.show_progress = false;
    struct session *session = session_open(&options, err);
    struct edition *edition = session ? edition_new(session, old->generation + 1, err) : NULL;
    if (!edition)
        return false;
    pthread_mutex_lock(&served->lock);
    served->newest = edition;
    pthread_mutex_unlock(&served->lock);
    served_release(served, old);
    return true;
}

bool served_reload(struct served *served, struct error *err)
{
    pthread_mutex_lock(&served->reloading);
    bool ok = !session_has_grown(served->newest->session) || replace_newest(served, err);
    pthread_mutex_unlock(&served->reloading);
    return ok;
}
