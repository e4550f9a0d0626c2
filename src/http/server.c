/* The one place that knows libmicrohttpd. */
#include "http/server.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/cancel.h"
#include "base/monotonic.h"
#include "base/system.h"
#include "base/text.h"

#define REQUEST_LIMIT 65536 /* bytes in the request line and the headers */
/* Room to take in a request that is past the limit, so that the refusal can name the limit. The
 * library itself refuses one that does not even fit here. */
#define CONNECTION_MEMORY (4 * REQUEST_LIMIT)
#define FORM_LIMIT (4 << 20) /* bytes in the body of a POST */
#define FORM_TYPE "application/x-www-form-urlencoded"
#define CONNECTION_LIMIT 512
#define IDLE_SECONDS 20
#define QUERY_PLACES 4
#define DOWNLOAD_PLACES 4
#define PIECE_SIZE (1 << 16) /* bytes of a stream that are sent at once */
#define HEAVY_SECONDS 0.2    /* a request that takes longer may have used much memory */
#define GRACE_SECONDS 0.1    /* see client_has_gone() */

struct server {
    struct MHD_Daemon *daemon;
    const struct listener *listener;
    request_handler *handle;
    void *context;
    struct gate queries, downloads;
};

/* One request, from its headers until its response has been sent or given up. */
struct exchange {
    struct MHD_Connection *connection;
    int socket;
    double start;
    struct cancel cancel;
    struct buffer form; /* the body of a POST, which its parameters point into */
    struct response response;
    uint64_t stream_size; /* with response.body; MHD_SIZE_UNKNOWN unless it was measured */
};

/* ---- The client ---- */

/* A client that has only closed its sending side looks the same as one that has gone, and through
 * a tunnel that is how one that has gone arrives. So it counts as gone, after a moment in which a
 * quick question, as from `nc -N`, still gets its answer. */
static bool client_has_gone(void *context)
{
    const struct exchange *exchange = context;
    if (monotonic_seconds() - exchange->start < GRACE_SECONDS)
        return false;
    return system_peer_has_closed(exchange->socket);
}

/* The library would count the time that the server works as the client's silence. */
static void set_idle_limit(const struct exchange *exchange, unsigned seconds)
{
    MHD_set_connection_option(exchange->connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}

/* HTTP/1.0 has no chunks, so there an orderly close would say that the body is complete. Closing a
 * socket that must not linger resets the connection. The library has yet to close the descriptor,
 * so another file takes the socket's place. */
static void reset_connection(const struct exchange *exchange)
{
    struct linger not_at_all = {.l_onoff = 1, .l_linger = 0};
    setsockopt(exchange->socket, SOL_SOCKET, SO_LINGER, &not_at_all, sizeof not_at_all);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0)
        return;
    dup2(nothing, exchange->socket);
    close(nothing);
}

/* ---- Responses ---- */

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
    {"Allow", "GET, HEAD, POST"},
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

static ssize_t read_rest(struct exchange *exchange, char *bytes, size_t size)
{
    struct error err;
    size_t got;
    set_idle_limit(exchange, 0);
    bool ok = stream_read(exchange->response.rest, bytes, size, &got, &err);
    set_idle_limit(exchange, IDLE_SECONDS);
    if (ok)
        return got ? (ssize_t)got : MHD_CONTENT_READER_END_OF_STREAM;

    /* The status has been sent, so this is the only place left to give the cause. */
    if (!exchange->cancel.called_off) {
        flockfile(stderr);
        fputs("profview: warning: a download was broken off: ", stderr);
        text_print(stderr, err.message);
        fputc('\n', stderr);
        funlockfile(stderr);
    }
    reset_connection(exchange);
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

static ssize_t read_body(void *context, uint64_t position, char *bytes, size_t size)
{
    struct exchange *exchange = context;
    const struct response *response = &exchange->response;
    if (position >= response->size)
        return read_rest(exchange, bytes, size);
    if (size > response->size - position)
        size = response->size - position;
    memcpy(bytes, response->body + position, size);
    return (ssize_t)size;
}

/* HEAD asks for the length. Without one, libmicrohttpd 0.9.75 would also send a stray last chunk.
 */
static void measure_stream(struct exchange *exchange)
{
    struct response *response = &exchange->response;
    exchange->stream_size = response->size;
    for (size_t got = 1; got > 0; exchange->stream_size += got) {
        struct error err;
        if (!stream_read(response->rest, response->body, response->size, &got, &err)) {
            response_free(response);
            response_error(response, HTTP_FAILURE, "%s", err.message);
            return;
        }
    }
}

/* MHD_NO, for want of memory, closes the connection. */
static enum MHD_Result send_response(struct exchange *exchange)
{
    const struct response *response = &exchange->response;
    if (!response->body)
        return MHD_NO;
    struct MHD_Response *reply;
    if (response->rest)
        reply = MHD_create_response_from_callback(exchange->stream_size, PIECE_SIZE, read_body,
                                                  exchange, NULL);
    else
        reply =
            MHD_create_response_from_buffer(response->size, response->body, MHD_RESPMEM_PERSISTENT);
    if (!reply)
        return MHD_NO;
    enum MHD_Result result = MHD_NO;
    if (add_headers(reply, response))
        result = MHD_queue_response(exchange->connection, response->status, reply);
    MHD_destroy_response(reply);
    return result;
}

/* ---- Requests ---- */

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool has_body(struct MHD_Connection *connection)
{
    const char *length = header(connection, "Content-Length");
    return (length && strcmp(length, "0") != 0) || header(connection, "Transfer-Encoding");
}

static bool has_form(struct MHD_Connection *connection)
{
    const char *type = header(connection, "Content-Type");
    if (!type || strcspn(type, "; ") != strlen(FORM_TYPE))
        return false;
    return strncasecmp(type, FORM_TYPE, strlen(FORM_TYPE)) == 0;
}

static bool announces_too_much(struct MHD_Connection *connection)
{
    const char *length = header(connection, "Content-Length");
    return length && strtoull(length, NULL, 10) > FORM_LIMIT;
}

static void refuse_large_form(struct response *response)
{
    response_error(response, HTTP_BODY_TOO_LARGE, "the request's body is past the limit of 4 MiB");
}

/* Fills the response if the headers alone rule the request out. */
static bool refuse(const struct server *server, struct MHD_Connection *connection,
                   const char *method, struct response *response)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    bool is_post = strcmp(method, "POST") == 0;
    if (info && info->header_size > REQUEST_LIMIT)
        response_error(response, HTTP_TOO_LARGE, "the request is past the limit of 64 KiB");
    else if (!listener_accepts_host(server->listener, header(connection, "Host")))
        response_error(response, HTTP_FORBIDDEN,
                       "the Host header is not a loopback name; behind a proxy, start profview "
                       "with --allow-host NAME");
    else if (!is_post && strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        response_error(response, HTTP_BAD_METHOD, "only GET, HEAD and POST are served");
    else if (!is_post && has_body(connection))
        response_error(response, HTTP_BAD_REQUEST, "only a POST may have a body");
    else if (has_body(connection) && !has_form(connection))
        response_error(response, HTTP_BAD_MEDIA_TYPE, "the body must be " FORM_TYPE);
    else if (announces_too_much(connection) && header(connection, "Expect"))
        refuse_large_form(response); /* any other client is sending, and would not see this */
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
        response_error(gathering->response, HTTP_FAILURE,
                       OUT_OF_MEMORY " while reading the request; free some memory");
    return gathering->response->status ? MHD_NO : MHD_YES;
}

/* Decodes a name or a value in place, and returns its size. */
static size_t decode_form_text(char *text)
{
    for (char *plus = strchr(text, '+'); plus; plus = strchr(plus, '+'))
        *plus = ' ';
    return MHD_http_unescape(text);
}

static void gather_form(struct gathering *gathering, struct buffer *form)
{
    if (form->size > 0 && strlen(form->data) != form->size)
        response_error(gathering->response, HTTP_BAD_REQUEST, "a parameter holds a NUL");
    char *rest = form->data;
    while (rest && !gathering->response->status) {
        char *value = strsep(&rest, "&");
        char *name = strsep(&value, "=");
        size_t name_size = decode_form_text(name);
        size_t value_size = value ? decode_form_text(value) : 0;
        gather_parameter(gathering, MHD_POSTDATA_KIND, name, name_size, value, value_size);
    }
}

/* After a refusal the rest is read and dropped, so that the client gets to see the answer. */
static void take_form(struct exchange *exchange, const char *bytes, size_t size)
{
    struct response *response = &exchange->response;
    if (response->status)
        return;
    if (size > FORM_LIMIT - exchange->form.size)
        refuse_large_form(response);
    else
        buffer_append(&exchange->form, bytes, size);
    if (exchange->form.failed)
        response_error(response, HTTP_FAILURE,
                       OUT_OF_MEMORY " while reading the request; free some memory");
    if (response->status)
        buffer_free(&exchange->form);
}

static void answer(struct server *server, struct exchange *exchange, const char *method,
                   const char *path)
{
    struct response *response = &exchange->response;
    struct gathering gathering = {
        .request = {.path = path, .queries = &server->queries, .downloads = &server->downloads},
        .response = response,
    };
    gathering.request.is_post = strcmp(method, "POST") == 0;
    if (!response->status)
        MHD_get_connection_values_n(exchange->connection, MHD_GET_ARGUMENT_KIND, gather_parameter,
                                    &gathering);
    if (!response->status)
        gather_form(&gathering, &exchange->form);
    if (!response->status) {
        set_idle_limit(exchange, 0);
        cancel_use(&exchange->cancel);
        server->handle(server->context, &gathering.request, response);
        cancel_use(NULL);
        if (response->rest && strcmp(method, "HEAD") == 0)
            measure_stream(exchange);
        set_idle_limit(exchange, IDLE_SECONDS);
    }
    array_free(&gathering.request.parameters);

    if (exchange->cancel.called_off) {
        response_free(response);
        response_error(response, HTTP_BAD_REQUEST,
                       "the query was stopped, since the client closed its side of the connection");
    }
}

static struct exchange *exchange_new(struct MHD_Connection *connection)
{
    struct exchange *exchange = malloc(sizeof *exchange);
    if (!exchange)
        return NULL;
    *exchange = (struct exchange){
        .connection = connection,
        .socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .start = monotonic_seconds(),
        .stream_size = MHD_SIZE_UNKNOWN,
        .cancel = {.is_unwanted = client_has_gone, .context = exchange},
    };
    return exchange;
}

/* The library calls this once for the headers, then for each piece of a body, and again when the
 * request is complete. An answer to the first call ends the connection without reading a body; one
 * to the second keeps it open. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **seen)
{
    struct server *server = context;
    (void)version;
    if (*seen && *upload_size > 0) {
        take_form(*seen, upload, *upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    if (*seen) {
        answer(server, *seen, method, path);
        return send_response(*seen);
    }
    struct exchange *exchange = exchange_new(connection);
    if (!exchange)
        return MHD_NO;
    *seen = exchange;
    if (refuse(server, connection, method, &exchange->response))
        return send_response(exchange);
    return MHD_YES;
}

/* However the request ended. Its texts and its socket are still there, for a stream's writer. */
static void on_completion(void *context, struct MHD_Connection *connection, void **seen,
                          enum MHD_RequestTerminationCode how)
{
    (void)context, (void)connection, (void)how;
    struct exchange *exchange = *seen;
    if (!exchange)
        return;
    exchange->cancel.called_off = true;
    response_free(&exchange->response);
    buffer_free(&exchange->form);
    if (monotonic_seconds() - exchange->start > HEAVY_SECONDS)
        system_trim_memory();
    free(exchange);
    *seen = NULL;
}

/* ---- The server ---- */

static void server_free(struct server *server)
{
    gate_free(&server->queries);
    gate_free(&server->downloads);
    free(server);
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
    system_prepare_to_trim();
    gate_init(&server->queries, QUERY_PLACES);
    gate_init(&server->downloads, DOWNLOAD_PLACES);
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->socket, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, CONNECTION_LIMIT, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, SYSTEM_STACK_SIZE, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon =
        MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
                         0, NULL, NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED,
                         on_completion, NULL, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!server->daemon) {
        error_errno(err, "cannot start the server");
        server_free(server);
        return NULL;
    }
    listener->socket = -1;
    return server;
}

void server_stop(struct server *server)
{
    MHD_stop_daemon(server->daemon);
    server_free(server);
}
