#include "record/launch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/channel.h"
#include "base/buffer.h"
#include "base/text.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

/* ---- In the child ---- */

static bool put_first(const char *variable, const char *entry, size_t size)
{
    const char *others = getenv(variable);
    struct buffer list = {0};
    buffer_append(&list, entry, size);
    if (others && *others)
        buffer_printf(&list, ":%s", others);
    bool ok = !list.failed && setenv(variable, list.data, 1) == 0;
    buffer_free(&list);
    return ok;
}

/* LD_PRELOAD cannot hold a path with a space, but the list of folders to search can. */
static bool preload(const char *path)
{
    if (!strchr(path, ' '))
        return put_first("LD_PRELOAD", path, strlen(path));
    const char *name = text_base_name(path);
    if (!put_first("LD_LIBRARY_PATH", path, name - path - 1))
        return false;
    return put_first("LD_PRELOAD", name, strlen(name));
}

/* Returns only on failure, with errno set. */
static void become_program(const struct launch *launch)
{
    if (!preload(launch->agent) || setenv(CHANNEL_VARIABLE, launch->address, 1) != 0)
        return;
    signal(SIGXFSZ, launch->ignores_file_size_signal ? SIG_IGN : SIG_DFL);
    signal(SIGCHLD, launch->ignores_child_signal ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &launch->blocked, NULL);
    execvp(launch->command[0], launch->command);
}

/* ---- In profview ---- */

pid_t launch_program(const struct launch *launch, int *status, struct error *err)
{
    *status = STATUS_CANNOT_RUN;
    if (strpbrk(launch->agent, ":;$")) {
        (void)error_set(err, "%s: a library cannot be preloaded from a path with : ; or $ in it",
                        launch->agent);
        return -1;
    }
    int report[2]; /* closes at the exec, and otherwise brings errno */
    if (pipe2(report, O_CLOEXEC) != 0) {
        (void)error_errno(err, "cannot make a pipe");
        return -1;
    }

    pid_t pid = fork();
    int cause = errno;
    if (pid == 0) {
        become_program(launch);
        cause = errno;
        _exit(write(report[1], &cause, sizeof cause) < 0);
    }
    close(report[1]);
    bool has_failed = pid < 0 || TEMP_FAILURE_RETRY(read(report[0], &cause, sizeof cause)) > 0;
    close(report[0]);
    if (!has_failed)
        return pid;

    if (pid > 0)
        waitpid(pid, NULL, 0);
    if (cause == ENOENT)
        *status = STATUS_NOT_FOUND;
    const char *name = launch->command[0];
    if (cause == ENOENT && !strchr(name, '/') && access(name, X_OK) == 0)
        (void)error_set(err, "%s: there is no such command; did you mean ./%s?", name, name);
    else
        (void)error_set(err, "%s: cannot run it: %s", name, strerror(cause));
    return -1;
}

/* Those that profview has opened itself close on exec, and so can be told from the others. */
void launch_let_go_of_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (struct dirent *entry; folder && nothing >= 0 && (entry = readdir(folder));) {
        int fd = entry->d_name[0] == '.' ? STDERR_FILENO : (int)strtol(entry->d_name, NULL, 10);
        if (fd == STDERR_FILENO || (fcntl(fd, F_GETFD) & FD_CLOEXEC))
            continue;
        if (fd < STDERR_FILENO)
            dup2(nothing, fd);
        else
            close(fd);
    }
    if (folder)
        closedir(folder);
    if (nothing >= 0)
        close(nothing);
}
