/* Responses in JSON. */
#include "http/message.h"

#include <stdarg.h>
#include <stdio.h>

#include "report/report.h"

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
