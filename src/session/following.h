/* What both viewers know about following a file: when the next update may start, and whether a
 * program still seems to write it. */
#ifndef SESSION_FOLLOWING_H
#define SESSION_FOLLOWING_H

#include "session/stamp.h"

/* It starts zeroed. Times are those of monotonic_seconds(). */
struct following {
    double next_update;
    bool has_grown;
    double last_growth; /* when it was taken in */
};

/* Updates are spaced so that they take at most a quarter of the time. */
bool following_is_due(const struct following *following);

/* For an update that began at `start` and has just ended. */
void following_note_update(struct following *following, double start, bool succeeded);

/* Whether the file has grown in the last ten seconds, or has more than was read. */
bool following_sees_writer(const struct following *following, enum file_change change);

/* Whether a reader's warning says no more than that the file ends early. That is to be expected
 * while it is written. */
bool following_expects_warning(const char *warning);

#endif
