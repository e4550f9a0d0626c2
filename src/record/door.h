/* The socket at which agents greet the recorder. See agent/channel.h. */
#ifndef RECORD_DOOR_H
#define RECORD_DOOR_H

#include <poll.h>

#include "record/watcher.h"

#define CALLER_LIMIT 64
#define DOOR_POLL_LIMIT (1 + CALLER_LIMIT)

struct caller {
    int fd;
    int segment; /* that it was given, or -1 */
    uint64_t time;
};

struct door {
    int socket;
    char address[2 * CHANNEL_NAME_SIZE + 1]; /* for CHANNEL_VARIABLE */
    struct caller callers[CALLER_LIMIT];
    size_t caller_count;
};

/* Close the door even if this fails. */
bool door_open(struct door *door, struct error *err);

/* Agents that come later are turned away at once. It may be closed twice. */
void door_close(struct door *door);

static inline const char *door_secret(const struct door *door)
{
    return door->address + CHANNEL_NAME_SIZE;
}

/* Fills in what to wait for, and returns how many there are. */
size_t door_list_polls(const struct door *door, struct pollfd polls[DOOR_POLL_LIMIT]);

/* Answers whoever is there, without waiting. */
void door_answer(struct door *door, struct watcher *watcher);

#endif
