/* The session that a server shows. A trace that has grown can be loaded again while requests run:
 * each keeps the edition that it started with, and the last to let go closes it. */
#ifndef HTTP_SERVED_H
#define HTTP_SERVED_H

#include "session/session.h"

struct edition {
    struct session *session;
    int generation; /* 0, and one more for each reload */
    size_t holders; /* under the lock of struct served */
};

struct served;

/* Takes over the session, even on failure. */
struct served *served_new(struct session *session, struct error *err);
void served_free(struct served *served);

/* The newest edition, which lasts until it is released. */
struct edition *served_hold(struct served *served);
void served_release(struct served *served, struct edition *edition);

/* Reads the profile again if it has grown. After a failure the old edition stays. */
bool served_reload(struct served *served, struct error *err);

#endif
