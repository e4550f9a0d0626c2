/* Serving the page, for the commands that end by doing so. */
#ifndef CLI_SERVE_H
#define CLI_SERVE_H

#include "cli/command.h"
#include "http/listener.h"

/* --address, --port, --allow-host and --open, for a command's table of options. */
/* clang-format off */
#define SERVE_OPTIONS                                                                              \
    {"address", 0, "ADDRESS", "listen on this address (default: 127.0.0.1)"},                      \
    {"port", 0, "PORT", "listen on this port (default: 8080; 0 takes any free one)"},              \
    {"allow-host", 0, "NAME", "also answer to this Host, such as a proxy's (repeatable)"},         \
    {"open", 0, NULL, "open the page in a browser"}
/* clang-format on */

/* The steps of serve_profile(), for a command that has more to do meanwhile. */
struct serving {
    struct listener listener;
    struct served *served;
    struct server *server; /* NULL until something is shown */
};

/* Takes the port. End the serving unless this fails. */
bool serving_listen(struct serving *serving, const struct arguments *arguments, struct error *err);

/* Opens `arguments->session`, and serves it in place of any that was served. The server's threads
 * inherit the caller's mask of signals. */
bool serving_show(struct serving *serving, struct arguments *arguments, struct error *err);
void serving_end(struct serving *serving);

/* Opens `arguments->session` and serves it until SIGINT or SIGTERM. */
bool serve_profile(struct arguments *arguments, struct error *err);

#endif
