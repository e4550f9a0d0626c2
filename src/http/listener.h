/* The listening socket, and the names under which it may be reached. */
#ifndef HTTP_LISTENER_H
#define HTTP_LISTENER_H

#include "base/array.h"
#include "base/error.h"

struct listener {
    int socket;
    bool loopback;
    char url[320]; /* with the real port */
    /* Accepted in a Host header beside the loopback names. The strings are borrowed. */
    ARRAY(const char *) hosts;
};

/* The address is a name or a number, IPv4 or IPv6, and must outlive the listener. Port 0 takes any
 * free one. */
bool listener_open(struct listener *listener, const char *address, int port, struct error *err);
void listener_close(struct listener *listener);

/* Whether to answer a request with this Host header, which may be NULL. On loopback, a foreign name
 * means that another site has pointed its name at this machine in order to read the profile. */
bool listener_accepts_host(const struct listener *listener, const char *header);

#endif
