/* The session that a server shows. A file that has changed can be loaded again while requests run:
 * each keeps the edition that it started with, and the last to let go closes it.
 *
 * A profile has a random identity, which its editions share as the file grows. Whatever replaces
 * the file gets another, and so does the same file in another server. */
#ifndef HTTP_SERVED_H
#define HTTP_SERVED_H

#include "session/following.h"
#include "session/session.h"

#define ID_LENGTH 32
#define CLIENT_NAME_LIMIT 64 /* bytes */

struct edition {
    struct session *session;
    int generation; /* 0, and one more for each reload */
    char id[ID_LENGTH + 1];
    char name[ID_LENGTH + 16]; /* the identity and the generation */
    size_t holders;            /* under the lock of struct served */
};

struct served;

/* Takes over the session, even on failure. */
struct served *served_new(struct session *session, struct error *err);
void served_free(struct served *served);

/* The newest edition, which lasts until it is released. */
struct edition *served_hold(struct served *served);
void served_release(struct served *served, struct edition *edition);

/* The same for the edition of that name; NULL if it is neither the newest nor kept. */
struct edition *served_hold_named(struct served *served, const char *name);

/* Keeps two editions for a client, in place of those that were kept for it: the one that it shows,
 * and the one that it may move on to. The caller holds both. They go when the client has been
 * silent for two minutes, or when too many others have come. */
void served_keep(struct served *served, const char *client, struct edition *shown,
                 struct edition *offered);

struct following served_following(struct served *served);

enum served_update {
    UPDATE_RELOAD,  /* read the file again if it is longer, even if it was replaced */
    UPDATE_FOLLOW,  /* take in what it has gained, unless the last update was too recent */
    UPDATE_SHOW,    /* read it if it was replaced */
    UPDATE_COMPARE, /* the same, with the newest edition as the base */
};

/* Does nothing if `id` is given and is not the newest edition's. After a failure that edition
 * stays. */
bool served_update(struct served *served, enum served_update update, const char *id,
                   struct error *err);

#endif
