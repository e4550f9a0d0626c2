/* Starts the user's browser. The page is served all the same if that fails, so these only warn. */
#ifndef CLI_BROWSER_H
#define CLI_BROWSER_H

#include <stdbool.h>
#include <sys/types.h>

/* Runs the program that $BROWSER names, or else the system's own. Returns its process, or 0. */
pid_t browser_open(const char *url);

/* Collects that process if it has ended, without waiting. */
bool browser_has_ended(pid_t browser, const char *url);

#endif
