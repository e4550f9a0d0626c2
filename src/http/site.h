/* The session that a server shows. A trace that has grown can be loaded again while requests run:
 * each keeps the edition that it started with, and the last to let go closes it. */
#ifndef HTTP_SITE_H
#define HTTP_SITE_H

#include "session/session.h"

struct edition {
    struct session *session;
    int generation; /* 0, and one more for each reload */
    size_t holders; /* under the site's lock */
};

struct site;

/* Takes over the session, even on failure. */
struct site *site_new(struct session *session, struct error *err);
void site_free(struct site *site);

/* The newest edition, which lasts until it is released. */
struct edition *site_hold(struct site *site);
void site_release(struct site *site, struct edition *edition);

/* Reads the profile again if it has grown. After a failure the old edition stays. */
bool site_reload(struct site *site, struct error *err);

#endif
