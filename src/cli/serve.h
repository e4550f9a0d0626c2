/* Serving the page, for the commands that end by doing so. */
#ifndef CLI_SERVE_H
#define CLI_SERVE_H

#include "cli/command.h"

/* --address, --port, --allow-host and --open, for a command's table of options. */
/* clang-format off */
#define SERVE_OPTIONS                                                                              \
    {"address", 0, "ADDRESS", "listen on this address (default: 127.0.0.1)"},                      \
    {"port", 0, "PORT", "listen on this port (default: 8080; 0 takes any free one)"},              \
    {"allow-host", 0, "NAME", "also answer to this Host, such as a proxy's (repeatable)"},         \
    {"open", 0, NULL, "open the page in a browser"}
/* clang-format on */

/* Opens `arguments->session` and serves it until SIGINT or SIGTERM. */
bool serve_profile(struct arguments *arguments, struct error *err);

#endif
