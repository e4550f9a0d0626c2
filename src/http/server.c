/* The one place that knows libmicrohttpd. */
#include "http/server.h"

#include <microhttpd.h>
#include <string.h>

#define REQUEST_LIMIT 65536 /* bytes in the request line and the headers */
/* Room to take in a request that is past the limit, so that the refusal can name the limit. The
 * library itself refuses one that does not even fit here. */
#define CONNECTION_MEMORY (4 * REQUEST_LIMIT)
#define CONNECTION_LIMIT 512
#define IDLE_SECONDS 20

struct server {
    struct MHD_Daemon *daemon;
    const struct listener *listener;
    request_handler *handle;
    void *context;
};

static const struct {
    const char *name, *value;
} common_headers[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    /* Tomorrow the same port serves another profile. */
    {"Cache-Control", "no-store"},
    {"Allow", "GET, HEAD"},
};

static bool add_headers(struct MHD_Response *reply, const struct response *response)
{
    for (size_t i = 0; i < COUNT_OF(common_headers); i++)
        if (!MHD_add_response_header(reply, common_headers[i].name, common_headers[i].value))
            return false;
    if (response->file_name) {
        char value[128];
        snprintf(value, sizeof value, "attachment; filename=\"%s\"", response->file_name);
        if (!MHD_add_response_header(reply, "Content-Disposition", value))
            return false;
    }
    return MHD_add_response_header(reply, "Content-Type", response->media_type);
}

/* Takes over the body. MHD_NO, for want of memory, closes the connection. */
static enum MHD_Result send_response(struct MHD_Connection *connection, struct response *response)
{
    if (!response->body)
        return MHD_NO;
    struct MHD_Response *reply =
        MHD_create_response_from_buffer_with_free_callback(response->size, response->body, free);
    if (!reply) {
        free(response->body);
        return MHD_NO;
    }
    enum MHD_Result result = add_headers(reply, response)
                                 ? MHD_queue_response(connection, response->status, reply)
                                 : MHD_NO;
    MHD_destroy_response(reply);
    return result;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool has_body(struct MHD_Connection *connection)
{
    const char *length = header(connection, "Content-Length");
    return (length && strcmp(length, "0") != 0) || header(connection, "Transfer-Encoding");
}

/* Fills the response if the headers alone rule the request out. */
static bool refuse(const struct server *server, struct MHD_Connection *connection,
                   const char *method, struct response *response)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    if (info && info->header_size > REQUEST_LIMIT)
        response_error(response, HTTP_TOO_LARGE, "the request is past the limit of 64 KiB");
    else if (!listener_accepts_host(server->listener, header(connection, "Host")))
        response_error(response, HTTP_FORBIDDEN,
                       "the Host header is not a loopback name; behind a proxy, start profview "
                       "with --allow-host NAME");
    else if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        response_error(response, HTTP_BAD_METHOD, "only GET and HEAD are served");
    else if (has_body(connection))
        response_error(response, HTTP_BAD_REQUEST, "a request must not have a body");
    else
        return false;
    return true;
}

struct gathering {
    struct request request;
    struct response *response; /* gets a status if a parameter cannot be taken */
};

static enum MHD_Result gather_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                        size_t name_size, const char *value, size_t value_size)
{
    struct gathering *gathering = context;
    (void)kind;
    if (strlen(name) != name_size || (value && strlen(value) != value_size))
        response_error(gathering->response, HTTP_BAD_REQUEST, "a parameter holds a NUL");
    else if (name_size &&
             !array_push(&gathering->request.parameters, (struct parameter){name, value}))
        response_error(gathering->response, HTTP_FAILURE, "out of memory");
    return gathering->response->status ? MHD_NO : MHD_YES;
}

/* The library calls this once for the headers, and again when the request is complete. An answer to
 * the first call ends the connection without reading a body; one to the second keeps it open. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **seen)
{
    struct server *server = context;
    struct response response = {0};
    (void)version, (void)upload, (void)upload_size;
    if (!*seen) {
        *seen = server;
        return refuse(server, connection, method, &response) ? send_response(connection, &response)
                                                             : MHD_YES;
    }
    struct gathering gathering = {.request.path = path, .response = &response};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, gather_parameter, &gathering);
    if (!response.status)
        server->handle(server->context, &gathering.request, &response);
    array_free(&gathering.request.parameters);
    return send_response(connection, &response);
}

struct server *server_start(struct listener *listener, request_handler *handle, void *context,
                            struct error *err)
{
    struct server *server = malloc(sizeof *server);
    if (!server) {
        error_memory(err);
        return NULL;
    }
    *server = (struct server){.listener = listener, .handle = handle, .context = context};
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->socket, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, CONNECTION_LIMIT, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!server->daemon) {
        error_errno(err, "cannot start the server");
        free(server);
        return NULL;
    }
    listener->socket = -1;
    return server;
}

void server_stop(struct server *server)
{
    MHD_stop_daemon(server->daemon);
    free(server);
}
