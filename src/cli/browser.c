/* Runs the browser with no shell in between. */
#include "cli/browser.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"

/* Returns an errno. In a process group of its own, the browser outlives the server's Ctrl-C. */
static int spawn_apart(pid_t *child, char *const argv[], const posix_spawn_file_actions_t *files)
{
    posix_spawnattr_t attributes;
    int cause = posix_spawnattr_init(&attributes);
    if (cause)
        return cause;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    cause = posix_spawnp(child, argv[0], files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

/* Returns an errno. */
static int spawn_quietly(pid_t *child, char *const argv[])
{
    posix_spawn_file_actions_t files;
    int cause = posix_spawn_file_actions_init(&files);
    if (cause)
        return cause;
    for (int fd = STDIN_FILENO; !cause && fd <= STDERR_FILENO; fd++)
        cause = posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
    if (!cause)
        cause = spawn_apart(child, argv, &files);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

pid_t browser_open(const char *url)
{
    char *chosen = getenv("BROWSER");
    char *argv[] = {chosen && *chosen ? chosen : "xdg-open", (char *)url, NULL};
    pid_t child = 0;
    int cause = spawn_quietly(&child, argv);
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
