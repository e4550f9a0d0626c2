/* A request and its response, free of the HTTP library. */
#ifndef HTTP_MESSAGE_H
#define HTTP_MESSAGE_H

#include <jansson.h>

#include "base/array.h"
#include "base/error.h"

enum http_status {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_CONFLICT = 409,
    HTTP_TOO_LARGE = 431,
    HTTP_FAILURE = 500,
};

struct parameter {
    const char *name, *value; /* decoded; the value is NULL without an "=" */
};

struct request {
    const char *path;
    ARRAY(struct parameter) parameters; /* in order */
};

struct response {
    enum http_status status;
    const char *media_type;
    const char *file_name; /* for a download: a literal that needs no quoting. Otherwise NULL */
    char *body;            /* from malloc(); NULL if memory ran out */
    size_t size;
};

/* Drops the reference. NULL, from a builder that failed, gives false. */
bool response_json(struct response *response, json_t *document, struct error *err);

/* {"error": message} */
void response_error(struct response *response, enum http_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
