/* A request and its response, free of the HTTP library. */
#ifndef HTTP_MESSAGE_H
#define HTTP_MESSAGE_H

#include <jansson.h>

#include "base/array.h"
#include "base/error.h"
#include "http/gate.h"
#include "http/stream.h"

enum http_status {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_CONFLICT = 409,
    HTTP_BODY_TOO_LARGE = 413,
    HTTP_BAD_MEDIA_TYPE = 415,
    HTTP_TOO_LARGE = 431,
    HTTP_FAILURE = 500,
};

struct parameter {
    const char *name, *value; /* decoded; the value is NULL without an "=" */
};

/* Its texts last until the response has been sent. */
struct request {
    const char *path;
    bool is_post;
    ARRAY(struct parameter) parameters; /* in order: those of the address, then those of a form */
    /* The server's gates for heavy work. A download keeps its place while a slow client reads, so
     * downloads have their own. */
    struct gate *queries, *downloads;
};

struct response {
    enum http_status status;
    const char *media_type;
    const char *file_name; /* for a download: a literal that needs no quoting. Otherwise NULL */
    char *body;            /* from malloc(); NULL if memory ran out */
    size_t size;
    struct stream *rest; /* what follows `body`; NULL if that is all */
};

/* Drops the reference. NULL, from a builder that failed, gives false. */
bool response_json(struct response *response, json_t *document, struct error *err);

/* Waits for the start of what the source writes. False if it fails by then, which for most
 * failures it does. The caller sets the media type. */
bool response_stream(struct response *response, struct stream_source source, struct error *err);

/* {"error": message} */
void response_error(struct response *response, enum http_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Leaves it zeroed. */
void response_free(struct response *response);

#endif
