#include "session/following.h"

#include <string.h>

#include "base/array.h"
#include "base/monotonic.h"

#define REST_FACTOR 3    /* the pause after an update, in lengths of that update */
#define QUIET_SECONDS 10 /* after which the writer is taken to have stopped */

/* Spacetime's is not among them: it explains why a running program has no stacks. */
static const char *const early_endings[] = {
    "was cut or is still being written",        /* memtrace, and a recording */
    "has only just started",                    /* memtrace */
    "the last line is cut short",               /* MAME */
    "is cut short; skipped 1 damaged record",   /* a function log */
    "is cut short; what comes before is shown", /* gzip and zstd */
};

bool following_is_due(const struct following *following)
{
    return monotonic_seconds() >= following->next_update;
}

void following_note_update(struct following *following, double start, bool succeeded)
{
    double now = monotonic_seconds();
    following->next_update = now + REST_FACTOR * (now - start);
    if (!succeeded)
        return;
    following->has_grown = true;
    following->last_growth = now;
}

bool following_sees_writer(const struct following *following, enum file_change change)
{
    if (change == FILE_GROWN)
        return true;
    if (change != FILE_UNCHANGED || !following->has_grown)
        return false;
    return monotonic_seconds() - following->last_growth < QUIET_SECONDS;
}

bool following_expects_warning(const char *warning)
{
    for (size_t i = 0; i < COUNT_OF(early_endings); i++)
        if (strstr(warning, early_endings[i]))
            return true;
    return false;
}
