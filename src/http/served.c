/* Counts the holders of each edition of a session. */
#include "http/served.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/monotonic.h"

#define CLIENT_LIMIT 8
#define SILENCE_SECONDS 120 /* a browser lets a hidden page ask only once a minute */

/* A holder of two editions, or of none if the place is free. */
struct client {
    char name[CLIENT_NAME_LIMIT + 1];
    struct edition *shown, *offered;
    double last_heard;
};

struct served {
    struct edition *newest; /* this struct is one of its holders */
    struct client clients[CLIENT_LIMIT];
    struct following following;
    pthread_mutex_t lock;      /* guards the above, and is never held for long */
    pthread_mutex_t reloading; /* so that many requests to reload read the file once */
};

/* ---- Editions ---- */

/* It must not be guessable, since knowing it is what allows a request to change the server. */
static bool make_id(char id[ID_LENGTH + 1], struct error *err)
{
    uint8_t bytes[ID_LENGTH / 2];
    if (getentropy(bytes, sizeof bytes) != 0)
        return error_errno(err, "cannot get random bytes");
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(id + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static void edition_free(struct edition *edition)
{
    session_close(edition->session);
    free(edition);
}

/* Takes over the session, even on failure. Without an `id` it gets a new one. */
static struct edition *edition_new(struct session *session, int generation, const char *id,
                                   struct error *err)
{
    struct edition *edition = malloc(sizeof *edition);
    if (!edition) {
        session_close(session);
        error_memory(err);
        return NULL;
    }
    *edition = (struct edition){.session = session, .generation = generation, .holders = 1};
    if (id) {
        memcpy(edition->id, id, sizeof edition->id);
    } else if (!make_id(edition->id, err)) {
        edition_free(edition);
        return NULL;
    }
    snprintf(edition->name, sizeof edition->name, "%s-%d", edition->id, generation);
    return edition;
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

static bool has_name(const struct edition *edition, const char *name)
{
    return edition && strcmp(edition->name, name) == 0;
}

/* The caller holds the lock. */
static struct edition *find_edition(const struct served *served, const char *name)
{
    if (has_name(served->newest, name))
        return served->newest;
    for (size_t i = 0; i < CLIENT_LIMIT; i++) {
        const struct client *client = &served->clients[i];
        if (has_name(client->shown, name))
            return client->shown;
        if (has_name(client->offered, name))
            return client->offered;
    }
    return NULL;
}

struct edition *served_hold_named(struct served *served, const char *name)
{
    pthread_mutex_lock(&served->lock);
    struct edition *edition = find_edition(served, name);
    if (edition)
        edition->holders++;
    pthread_mutex_unlock(&served->lock);
    return edition;
}

/* ---- Clients ---- */

static void release_client(struct served *served, const struct client *client)
{
    if (!client->shown)
        return;
    served_release(served, client->shown);
    served_release(served, client->offered);
}

static void drop_silent_clients(struct served *served)
{
    double limit = monotonic_seconds() - SILENCE_SECONDS;
    for (size_t i = 0; i < CLIENT_LIMIT; i++) {
        struct client dropped = {0};
        pthread_mutex_lock(&served->lock);
        if (served->clients[i].last_heard < limit) {
            dropped = served->clients[i];
            served->clients[i] = (struct client){0};
        }
        pthread_mutex_unlock(&served->lock);
        release_client(served, &dropped);
    }
}

/* The client's own place, or else that which has been silent longest. The caller holds the lock. */
static struct client *find_place(struct served *served, const char *name)
{
    struct client *oldest = served->clients;
    for (size_t i = 0; i < CLIENT_LIMIT; i++) {
        struct client *client = &served->clients[i];
        if (strcmp(client->name, name) == 0)
            return client;
        if (client->last_heard < oldest->last_heard)
            oldest = client;
    }
    return oldest;
}

void served_keep(struct served *served, const char *client, struct edition *shown,
                 struct edition *offered)
{
    assert(client[0] && strlen(client) <= CLIENT_NAME_LIMIT);
    struct client now = {.shown = shown, .offered = offered, .last_heard = monotonic_seconds()};
    snprintf(now.name, sizeof now.name, "%s", client);

    pthread_mutex_lock(&served->lock);
    struct client *place = find_place(served, client);
    struct client before = *place;
    *place = now;
    shown->holders++;
    offered->holders++;
    pthread_mutex_unlock(&served->lock);

    release_client(served, &before);
    drop_silent_clients(served);
}

/* ---- Updates ---- */

struct following served_following(struct served *served)
{
    pthread_mutex_lock(&served->lock);
    struct following following = served->following;
    pthread_mutex_unlock(&served->lock);
    return following;
}

/* Takes over the session. The callers of this and the next three hold `reloading`, so nobody else
 * changes `newest` or `following`. */
static bool publish(struct served *served, struct session *session, const char *id,
                    struct error *err)
{
    struct edition *old = served->newest;
    struct edition *edition = edition_new(session, old->generation + 1, id, err);
    if (!edition)
        return false;
    pthread_mutex_lock(&served->lock);
    served->newest = edition;
    if (!id)
        served->following = (struct following){0};
    pthread_mutex_unlock(&served->lock);
    served_release(served, old);
    return true;
}

static bool follow(struct served *served, struct error *err)
{
    double start = monotonic_seconds();
    struct session *session = session_follow(served->newest->session, err);
    /* First, so that nobody sees the new edition without a writer. */
    pthread_mutex_lock(&served->lock);
    following_note_update(&served->following, start, session != NULL);
    pthread_mutex_unlock(&served->lock);
    if (!session)
        return false;
    return publish(served, session, served->newest->id, err);
}

static bool replace(struct served *served, bool compare, struct error *err)
{
    struct session *session = session_replace(served->newest->session, compare, err);
    if (!session)
        return false;
    return publish(served, session, NULL, err);
}

static bool carry_out(struct served *served, enum served_update update, struct error *err)
{
    const struct session *session = served->newest->session;
    enum file_change change = session_file_change(session);
    switch (update) {
    case UPDATE_RELOAD:
        if (change == FILE_GROWN)
            return follow(served, err);
        if (session_has_grown(session))
            return replace(served, false, err);
        break;
    case UPDATE_FOLLOW:
        if (change == FILE_GROWN && following_is_due(&served->following))
            return follow(served, err);
        break;
    case UPDATE_SHOW:
    case UPDATE_COMPARE:
        if (change == FILE_REPLACED || change == FILE_MISSING)
            return replace(served, update == UPDATE_COMPARE, err);
        break;
    }
    return true;
}

bool served_update(struct served *served, enum served_update update, const char *id,
                   struct error *err)
{
    drop_silent_clients(served);
    pthread_mutex_lock(&served->reloading);
    bool ok = true;
    if (!id || strcmp(id, served->newest->id) == 0)
        ok = carry_out(served, update, err);
    pthread_mutex_unlock(&served->reloading);
    return ok;
}

/* ---- The whole ---- */

struct served *served_new(struct session *session, struct error *err)
{
    struct edition *edition = edition_new(session, 0, NULL, err);
    if (!edition)
        return NULL;
    struct served *served = calloc(1, sizeof *served);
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
    for (size_t i = 0; i < CLIENT_LIMIT; i++)
        release_client(served, &served->clients[i]);
    served_release(served, served->newest);
    pthread_mutex_destroy(&served->lock);
    pthread_mutex_destroy(&served->reloading);
    free(served);
}
