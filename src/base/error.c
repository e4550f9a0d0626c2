#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(struct error *err, enum error_kind kind, const char *format, ...)
{
    char message[sizeof err->message]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    err->kind = kind;
    memcpy(err->message, message, strlen(message) + 1);
}

void error_format_prefix(struct error *err, const char *format, ...)
{
    char prefix[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    error_format(err, err->kind, "%s: %s", prefix, err->message);
}

void error_format_errno(struct error *err, const char *format, ...)
{
    const char *cause = errno == ENOMEM ? "out of memory" : strerror(errno);
    char prefix[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    error_format(err, ERROR_FAILURE, "%s: %s", prefix, cause);
}
