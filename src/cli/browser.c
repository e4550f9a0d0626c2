/* Runs the browser with no shell in between. */
#include "cli/browser.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/system.h"
#include "cli/command.h"

static void do_nothing(int number)
{
    (void)number;
}

pid_t browser_open(const char *url)
{
    /* macOS discards a SIGCHLD that has no handler, even if sigwait() is waiting for it. */
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGCHLD, &action, NULL);

    const char *program = getenv("BROWSER");
    if (!program || !*program)
        program = system_browser();
    char *argv[] = {(char *)program, (char *)url, NULL};
    pid_t child = 0;
    int cause = system_spawn(&child, argv, -1, true);
    if (cause)
        command_warn("cannot run %s: %s; open %s yourself", argv[0], strerror(cause), url);
    return cause ? 0 : child;
}

bool browser_has_ended(pid_t browser, const char *url)
{
    int status;
    if (waitpid(browser, &status, WNOHANG) != browser)
        return false;
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0)
        command_warn("the browser did not start; open %s yourself", url);
    return true;
}
