/* profview serve: the page and its API, until interrupted. */
#include "cli/serve.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/browser.h"
#include "http/routes.h"
#include "http/served.h"

#define DEFAULT_ADDRESS "127.0.0.1"
#define DEFAULT_PORT 8080

static bool start_listening(const struct arguments *arguments, struct listener *listener,
                            struct error *err)
{
    const char *address = arguments_value(arguments, "address");
    const char *port_text = arguments_value(arguments, "port");
    int64_t port = DEFAULT_PORT;
    if (port_text && !units_parse_integer(port_text, 0, UINT16_MAX, &port))
        return error_usage(err, "--port takes a number from 0 to 65535, not '%s'", port_text);
    if (!listener_open(listener, address ? address : DEFAULT_ADDRESS, (int)port, err))
        return false;

    for (size_t i = 0; i < arguments->given.count; i++) {
        const struct given_option *option = &arguments->given.items[i];
        if (strcmp(option->name, "allow-host") == 0 &&
            !array_push(&listener->hosts, option->value)) {
            listener_close(listener);
            return error_memory(err);
        }
    }
    if (!listener->loopback)
        command_warn("%s is not a loopback address: anyone who can reach it can read the profile "
                     "and its source files",
                     address);
    return true;
}

bool serving_listen(struct serving *serving, const struct arguments *arguments, struct error *err)
{
    *serving = (struct serving){0};
    return start_listening(arguments, &serving->listener, err);
}

static void stop_showing(struct serving *serving)
{
    if (serving->server)
        server_stop(serving->server);
    if (serving->served)
        served_free(serving->served);
    serving->server = NULL;
    serving->served = NULL;
}

static void plan_session(struct arguments *arguments)
{
    const struct query *query = &arguments->query;
    arguments->session.library = (struct path_list){query->library.items, query->library.count};
    arguments->session.mine = (struct path_list){query->mine.items, query->mine.count};
    arguments->session.follows = true;
}

/* Takes over the session. A server closes its socket, so it gets a copy. */
static bool show_session(struct serving *serving, struct session *session, struct error *err)
{
    stop_showing(serving);
    serving->served = served_new(session, err);
    if (!serving->served)
        return false;
    int kept = fcntl(serving->listener.socket, F_DUPFD_CLOEXEC, 0);
    if (kept < 0)
        return error_errno(err, "cannot start the server");
    serving->server = server_start(&serving->listener, routes_answer, serving->served, err);
    if (serving->server)
        serving->listener.socket = kept;
    else
        close(kept);
    return serving->server != NULL;
}

bool serving_show(struct serving *serving, struct arguments *arguments, struct error *err)
{
    plan_session(arguments);
    struct session *session = session_open(&arguments->session, err);
    return session && show_session(serving, session, err);
}

void serving_end(struct serving *serving)
{
    stop_showing(serving);
    listener_close(&serving->listener);
}

/* The signals must be blocked. */
static void announce_and_wait(const char *url, bool open_browser, const sigset_t *signals)
{
    printf("Serving on %s\n", url);
    fflush(stdout);
    pid_t browser = open_browser ? browser_open(url) : 0;
    int received;
    while (sigwait(signals, &received) == 0 && received == SIGCHLD)
        if (browser && browser_has_ended(browser, url))
            browser = 0;
}

/* Takes over the session. */
static bool show_until_signal(struct serving *serving, struct session *session, bool open_browser,
                              struct error *err)
{
    /* The server's threads inherit the mask, which leaves these signals to sigwait(). */
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &signals, &before);

    bool ok = show_session(serving, session, err);
    if (ok)
        announce_and_wait(serving->listener.url, open_browser, &signals);
    /* From here a second Ctrl-C ends the program without waiting for a slow query. */
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

bool serve_profile(struct arguments *arguments, struct error *err)
{
    /* A busy port is reported before a large profile is read, not after. */
    struct serving serving;
    if (!serving_listen(&serving, arguments, err))
        return false;
    plan_session(arguments);
    struct session *session = command_open(arguments, err);
    bool ok =
        session && show_until_signal(&serving, session, arguments_value(arguments, "open"), err);
    serving_end(&serving);
    return ok;
}

static const struct command_option options[] = {SERVE_OPTIONS, {0}};

const struct command serve_command = {
    .name = "serve",
    .operands = "PROFILE",
    .summary = "explore a profile in the browser",
    .description = "Serves a page with the chart over time, the leak suspects, the table, the "
                   "flame graph and the source, and the JSON API behind it. Ctrl-C ends it.",
    .example = "profview serve --open -e foo.exe spacetime-1234",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT | OPTIONS_BASE | OPTIONS_OWNER,
    .options = options,
    .run = serve_profile,
};
