/* What each URL gives. docs/api.md lists them. */
#ifndef HTTP_ROUTES_H
#define HTTP_ROUTES_H

#include "http/server.h"

/* Its context is a `struct served`. */
request_handler routes_answer;

#endif
