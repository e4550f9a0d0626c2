#include "record/door.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PATIENCE (UINT64_C(5) * 1000000000) /* nanoseconds, for a caller that says nothing */

bool door_open(struct door *door, struct error *err)
{
    *door = (struct door){.socket = -1};
    uint8_t random[CHANNEL_NAME_SIZE];
    if (getentropy(random, sizeof random) != 0)
        return error_errno(err, "cannot get random bytes");
    for (size_t i = 0; i < sizeof random; i++)
        snprintf(door->address + 2 * i, 3, "%02x", random[i]);

    struct sockaddr_un address;
    socklen_t size = channel_socket_address(&address, door->address);
    door->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (door->socket < 0 || bind(door->socket, (struct sockaddr *)&address, size) != 0 ||
        listen(door->socket, SOMAXCONN) != 0)
        return error_errno(err, "cannot make a socket for the program to report to");
    return true;
}

void door_close(struct door *door)
{
    if (door->socket >= 0)
        close(door->socket);
    door->socket = -1;
    while (door->caller_count > 0)
        close(door->callers[--door->caller_count].fd);
}

size_t door_list_polls(const struct door *door, struct pollfd polls[DOOR_POLL_LIMIT])
{
    size_t count = 0;
    if (door->socket >= 0 && door->caller_count < CALLER_LIMIT)
        polls[count++] = (struct pollfd){door->socket, POLLIN, 0};
    for (size_t i = 0; i < door->caller_count; i++)
        polls[count++] = (struct pollfd){door->callers[i].fd, POLLIN, 0};
    return count;
}

static bool admit(const struct door *door, struct caller *caller, const struct greeting *greeting,
                  struct watcher *watcher)
{
    if (greeting->version != CHANNEL_VERSION ||
        memcmp(greeting->secret, door_secret(door), CHANNEL_NAME_SIZE) != 0)
        return false;
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(caller->fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    caller->segment = watcher_add(watcher, peer.pid, peer.uid, greeting);
    if (caller->segment < 0)
        return false;
    return send(caller->fd, &caller->segment, sizeof caller->segment, MSG_NOSIGNAL) > 0;
}

/* False when it is done with. */
static bool hear(const struct door *door, struct caller *caller, struct watcher *watcher)
{
    struct greeting greeting;
    ssize_t size = recv(caller->fd, &greeting, sizeof greeting, 0);
    if (size < 0 && errno == EAGAIN)
        return channel_clock() - caller->time < PATIENCE;
    if (size != sizeof greeting || caller->segment >= 0)
        return false;
    return admit(door, caller, &greeting, watcher);
}

void door_answer(struct door *door, struct watcher *watcher)
{
    while (door->socket >= 0 && door->caller_count < CALLER_LIMIT) {
        int fd = accept4(door->socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (fd < 0)
            break;
        door->callers[door->caller_count++] = (struct caller){fd, -1, channel_clock()};
    }
    for (size_t i = door->caller_count; i-- > 0;) {
        struct caller *caller = &door->callers[i];
        if (hear(door, caller, watcher))
            continue;
        if (caller->segment >= 0)
            watcher_note_attached(watcher, caller->segment);
        close(caller->fd);
        *caller = door->callers[--door->caller_count];
    }
}
