/* Responses in JSON, and those that are streamed. */
#include "http/message.h"

#include <stdarg.h>
#include <stdio.h>

#include "report/report.h"

#define HELD_BACK (1 << 20) /* bytes of a stream; a shorter one is sent whole, with its length */

bool response_json(struct response *response, json_t *document, struct error *err)
{
    struct buffer text = {0};
    bool ok = document && report_dump(document, false, &text, err);
    json_decref(document);
    if (!ok) {
        buffer_free(&text);
        return false;
    }
    *response = (struct response){
        .status = HTTP_OK, .media_type = "application/json", .body = text.data, .size = text.size};
    return true;
}

static bool read_start(struct response *response, struct error *err)
{
    response->body = malloc(HELD_BACK);
    if (!response->body)
        return error_memory(err);
    while (response->size < HELD_BACK) {
        size_t got;
        if (!stream_read(response->rest, response->body + response->size,
                         HELD_BACK - response->size, &got, err))
            return false;
        if (got == 0) {
            stream_free(response->rest);
            response->rest = NULL;
            return true;
        }
        response->size += got;
    }
    return true;
}

bool response_stream(struct response *response, struct stream_source source, struct error *err)
{
    struct response streamed = {.status = HTTP_OK, .rest = stream_start(source, err)};
    if (!streamed.rest)
        return false;
    if (!read_start(&streamed, err)) {
        response_free(&streamed);
        return false;
    }
    *response = streamed;
    return true;
}

void response_free(struct response *response)
{
    stream_free(response->rest);
    free(response->body);
    *response = (struct response){0};
}

void response_error(struct response *response, enum http_status status, const char *format, ...)
{
    struct error err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err.message, sizeof err.message, format, arguments);
    va_end(arguments);

    *response = (struct response){0};
    response_json(response, json_pack("{s:o}", "error", report_text(err.message)), &err);
    response->status = status;
}
