/* The HTTP server. Each connection has its own thread, so a stalled client holds up nobody else.
 * What must not be answered never reaches the handler. */
#ifndef HTTP_SERVER_H
#define HTTP_SERVER_H

#include "http/listener.h"
#include "http/message.h"

/* Fills a zeroed response. It is called from many threads at once. Its work is called off
 * (base/cancel.h) when the client goes. */
typedef void request_handler(void *context, const struct request *request,
                             struct response *response);

struct server;

/* Takes over the listener's socket; the rest of it must outlive the server. NULL on failure. */
struct server *server_start(struct listener *listener, request_handler *handle, void *context,
                            struct error *err);

/* Closes every connection, which calls off their work, waits for the handlers, and frees the
 * server. */
void server_stop(struct server *server);

#endif
