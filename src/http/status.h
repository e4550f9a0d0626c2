/* The routes that tell and change what is served: status, reload, follow and replace. */
#ifndef HTTP_STATUS_H
#define HTTP_STATUS_H

#include "http/message.h"
#include "http/served.h"

/* With this, any request names the edition that it asks about. */
#define EDITION_PARAMETER "edition"

/* `name` is the part of the path after "/api/". */
bool status_has_route(const char *name);
bool status_answer(struct served *served, const char *name, const struct request *request,
                   struct response *response, struct error *err);

/* Holds the edition that a request names, or else the newest. If that is no longer there, it fills
 * the response with a refusal and gives NULL. */
struct edition *status_hold_edition(struct served *served, const struct request *request,
                                    struct response *response);

#endif
