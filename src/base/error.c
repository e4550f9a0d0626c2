#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/text.h"

const struct activity activity_reading = {"reading the profile", ADVICE_SMALLER_PROFILE};

static _Thread_local const struct activity *current_activity = &activity_reading;

const struct activity *error_set_activity(const struct activity *activity)
{
    const struct activity *before = current_activity;
    current_activity = activity;
    return before;
}

const struct activity *error_activity(void)
{
    return current_activity;
}

/* Libraries say it in the same words, or in those of strerror(). */
static bool is_lack_of_memory(const char *message)
{
    return text_ends_with(message, OUT_OF_MEMORY) || text_ends_with(message, strerror(ENOMEM));
}

/* It allocates nothing. */
static void explain_lack_of_memory(struct error *err, const struct activity *activity)
{
    char remedy[64] = "free some memory";
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        snprintf(remedy, sizeof remedy, "raise `ulimit -v` from %llu",
                 (unsigned long long)limit.rlim_cur / 1024);
    size_t used = strlen(err->message);
    char *rest = err->message + used;
    size_t room = sizeof err->message - used;
    if (activity->advice)
        snprintf(rest, room, " while %s; %s, or %s", activity->doing, remedy, activity->advice);
    else
        snprintf(rest, room, " while %s; %s", activity->doing, remedy);
}

void error_format(struct error *err, enum error_kind kind, const char *format, ...)
{
    char message[sizeof err->message]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    err->kind = kind;
    memcpy(err->message, message, strlen(message) + 1);
    if (kind == ERROR_FAILURE && is_lack_of_memory(message))
        explain_lack_of_memory(err, current_activity);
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
    const char *cause = errno == ENOMEM ? OUT_OF_MEMORY : strerror(errno);
    char prefix[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    error_format(err, ERROR_FAILURE, "%s: %s", prefix, cause);
}
