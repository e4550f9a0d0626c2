/* profview serve: the page and its API, until interrupted. */
#include "cli/serve.h"

#include <signal.h>
#include <string.h>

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

static bool run_server(struct listener *listener, struct served *served, bool open_browser,
                       struct error *err)
{
    /* The server's threads inherit the mask, which leaves these signals to sigwait(). */
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &signals, &before);

    struct server *server = server_start(listener, routes_answer, served, err);
    if (server)
        announce_and_wait(listener->url, open_browser, &signals);
    /* From here a second Ctrl-C ends the program without waiting for a slow query. */
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!server)
        return false;
    server_stop(server);
    return true;
}

bool serve_profile(struct arguments *arguments, struct error *err)
{
    /* A busy port is reported before a large profile is read, not after. */
    struct listener listener;
    if (!start_listening(arguments, &listener, err))
        return false;
    const struct query *query = &arguments->query;
    arguments->session.library = (struct path_list){query->library.items, query->library.count};
    arguments->session.mine = (struct path_list){query->mine.items, query->mine.count};
    arguments->session.follows = true;
    struct session *session = command_open(arguments, err);
    struct served *served = session ? served_new(session, err) : NULL;
    bool ok = served && run_server(&listener, served, arguments_value(arguments, "open"), err);
    if (served)
        served_free(served);
    listener_close(&listener);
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
