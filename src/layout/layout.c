/* Starts the layout program, and talks to it over a socket: unlike a pipe, that can be written to
 * without the risk of a SIGPIPE. */
#include "config.h"

#include "layout/layout.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/installed.h"
#include "base/monotonic.h"
#include "base/system.h"

#define POLL_MILLISECONDS 20 /* between two looks at whether the work is still wanted */

struct child {
    pid_t pid;
    int socket;
    double deadline; /* in seconds of the monotonic clock */
};

static bool find_program(char path[PATH_MAX], struct error *err)
{
#ifdef HAVE_GRAPHVIZ
    static const char *const nearby[] = {".", "../lib/profview", "../lib64/profview", NULL};
    if (installed_find(LAYOUT_PROGRAM, nearby, PKGLIBDIR, path))
        return true;
    return error_set(err, "the program that lays out a call graph is not installed: " LAYOUT_PROGRAM
                          " is not in " PKGLIBDIR);
#else
    *path = '\0';
    return error_set(err, "this profview was built without Graphviz, which lays out a call graph: "
                          "install libgraphviz-dev and build it again, or export it as dot");
#endif
}

bool layout_is_available(struct error *err)
{
    char path[PATH_MAX];
    return find_program(path, err);
}

static bool start(struct child *child, struct error *err)
{
    char path[PATH_MAX];
    if (!find_program(path, err))
        return false;
    int sockets[2];
    if (!system_socket_pair(sockets))
        return error_errno(err, "cannot start %s", path);
    int status = system_spawn(&child->pid, (char *[]){path, NULL}, sockets[1], false);
    close(sockets[1]);
    if (status != 0) {
        close(sockets[0]);
        errno = status;
        return error_errno(err, "cannot start %s", path);
    }
    child->socket = sockets[0];
    child->deadline = monotonic_seconds() + LAYOUT_SECONDS;
    return true;
}

/* The recorder waits for any child, so this one may be gone already, and its number be another's.
 */
static void finish(const struct child *child)
{
    close(child->socket);
    if (waitpid(child->pid, NULL, WNOHANG) != 0)
        return;
    kill(child->pid, SIGKILL);
    while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static bool fail(const struct child *child, struct error *err)
{
    if (monotonic_seconds() >= child->deadline)
        return error_request(err,
                             "Graphviz did not lay out this graph in %d s: ask for fewer boxes",
                             LAYOUT_SECONDS);
    return error_request(err, "Graphviz could not lay out this graph: try another number of boxes");
}

/* The program reads the whole question before it starts to work, so this does not wait long. */
static bool ask(const struct child *child, const void *data, size_t size, struct error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(child->socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return fail(child, err);
        if (sent > 0)
            done += (size_t)sent;
    }
    return true;
}

static bool receive(const struct child *child, void *data, size_t size, struct error *err)
{
    for (size_t done = 0; done < size;) {
        if (!cancel_check(err))
            return false;
        if (monotonic_seconds() >= child->deadline)
            return fail(child, err);
        struct pollfd waiting = {.fd = child->socket, .events = POLLIN};
        if (poll(&waiting, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t got = read(child->socket, (char *)data + done, size - done);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return fail(child, err);
        done += (size_t)got;
    }
    return true;
}

static bool receive_route(const struct child *child, struct layout_route *route,
                          struct layout *layout, struct error *err)
{
    if (!receive(child, route, sizeof *route, err))
        return false;
    size_t count = route->point_count;
    if (count > LAYOUT_POINT_LIMIT || count < 4 || count % 3 != 1)
        return fail(child, err);
    if (!array_reserve(&layout->points, count))
        return error_memory(err);
    struct layout_point *points = layout->points.items + layout->points.count;
    if (!receive(child, points, count * sizeof *points, err))
        return false;
    layout->points.count += count;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(points[i].x) || !isfinite(points[i].y))
            return fail(child, err);
    return true;
}

static bool converse(const struct child *child, const struct layout_graph *graph,
                     struct layout *layout, struct error *err)
{
    struct layout_counts counts = graph->counts;
    if (!ask(child, &counts, sizeof counts, err))
        return false;
    if (!ask(child, graph->boxes, counts.boxes * sizeof *graph->boxes, err))
        return false;
    if (!ask(child, graph->arrows, counts.arrows * sizeof *graph->arrows, err))
        return false;

    if (!receive(child, &layout->size, sizeof layout->size, err))
        return false;
    if (!receive(child, layout->centres, counts.boxes * sizeof *layout->centres, err))
        return false;
    for (size_t i = 0; i < counts.arrows; i++)
        if (!receive_route(child, &layout->routes[i], layout, err))
            return false;
    return true;
}

bool layout_run(const struct layout_graph *graph, struct layout *layout, struct error *err)
{
    assert(graph->counts.boxes <= LAYOUT_BOX_LIMIT && graph->counts.arrows <= LAYOUT_ARROW_LIMIT);
    memset(layout, 0, sizeof *layout);
    if (graph->counts.boxes == 0)
        return true;
    struct child child;
    if (!start(&child, err))
        return false;
    bool ok = converse(&child, graph, layout, err);
    finish(&child);
    return ok;
}

void layout_free(struct layout *layout)
{
    array_free(&layout->points);
}
