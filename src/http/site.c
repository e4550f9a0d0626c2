/* Counts the holders of each edition of a session. */
#include "http/site.h"

#include <pthread.h>

struct site {
    struct edition *newest;    /* the site is one of its holders */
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

struct site *site_new(struct session *session, struct error *err)
{
    struct edition *edition = edition_new(session, 0, err);
    if (!edition)
        return NULL;
    struct site *site = malloc(sizeof *site);
    if (!site) {
        edition_free(edition);
        error_memory(err);
        return NULL;
    }
    site->newest = edition;
    pthread_mutex_init(&site->lock, NULL);
    pthread_mutex_init(&site->reloading, NULL);
    return site;
}

void site_free(struct site *site)
{
    edition_free(site->newest);
    pthread_mutex_destroy(&site->lock);
    pthread_mutex_destroy(&site->reloading);
    free(site);
}

struct edition *site_hold(struct site *site)
{
    pthread_mutex_lock(&site->lock);
    struct edition *edition = site->newest;
    edition->holders++;
    pthread_mutex_unlock(&site->lock);
    return edition;
}

void site_release(struct site *site, struct edition *edition)
{
    pthread_mutex_lock(&site->lock);
    bool last = --edition->holders == 0;
    pthread_mutex_unlock(&site->lock);
    if (last)
        edition_free(edition);
}

/* The caller holds `reloading`, so nobody else changes `newest`. */
static bool replace_newest(struct site *site, struct error *err)
{
    struct edition *old = site->newest;
    struct session_options options = old->session->options;
    options.show_progress = false;
    struct session *session = session_open(&options, err);
    struct edition *edition = session ? edition_new(session, old->generation + 1, err) : NULL;
    if (!edition)
        return false;
    pthread_mutex_lock(&site->lock);
    site->newest = edition;
    pthread_mutex_unlock(&site->lock);
    site_release(site, old);
    return true;
}

bool site_reload(struct site *site, struct error *err)
{
    pthread_mutex_lock(&site->reloading);
    bool ok = !session_has_grown(site->newest->session) || replace_newest(site, err);
    pthread_mutex_unlock(&site->reloading);
    return ok;
}
