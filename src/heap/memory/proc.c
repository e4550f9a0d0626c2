#include "heap/memory/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void proc_read(struct proc_text *out, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, out->text, sizeof out->text - 1);
    if (fd >= 0)
        close(fd);
    out->text[size < 0 ? 0 : size] = '\0';
}

int64_t proc_number(const struct proc_text *text, const char *label)
{
    const char *found = strstr(text->text, label);
    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

/* Of the control group whose line in /proc/self/cgroup has the marker, and of those above it. */
static int64_t room_in_groups(const char *marker, const char *mount, const char *limit_file,
                              const char *anonymous_label)
{
    struct proc_text groups, text;
    proc_read(&groups, "/proc/self/cgroup");
    char *path = strstr(groups.text, marker);
    if (!path)
        return INT64_MAX;
    path += strlen(marker);
    path[strcspn(path, "\n")] = '\0';
    int64_t room = INT64_MAX;
    for (;;) {
        proc_read(&text, "%s%s/%s", mount, path, limit_file);
        int64_t limit = proc_number(&text, "");
        proc_read(&text, "%s%s/memory.stat", mount, path);
        if (limit > 0 && limit - proc_number(&text, anonymous_label) < room)
            room = limit - proc_number(&text, anonymous_label);
        char *slash = strrchr(path, '/');
        if (!slash)
            return room;
        *slash = '\0';
    }
}

int64_t proc_free_memory(void)
{
    struct proc_text text;
    proc_read(&text, "/proc/meminfo");
    int64_t rooms[] = {
        text.text[0] ? 1024 * proc_number(&text, "MemAvailable:") : INT64_MAX,
        room_in_groups("0::", "/sys/fs/cgroup", "memory.max", "anon "),
        room_in_groups(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "),
    };
    int64_t least = rooms[0] < rooms[1] ? rooms[0] : rooms[1];
    return least < rooms[2] ? least : rooms[2];
}

bool proc_refusal(pid_t pid, struct error *err)
{
    if (errno == ENOENT || errno == ESRCH)
        return error_set(err, "there is no such process, or it has ended");
    if (errno != EPERM && errno != EACCES)
        return error_errno(err, "cannot read the process");

    struct proc_text status, scope;
    proc_read(&status, "/proc/%d/status", (int)pid);
    proc_read(&scope, "/proc/sys/kernel/yama/ptrace_scope");
    if (proc_number(&status, "TracerPid:"))
        return error_set(err, "a debugger or another profview is attached to the process: end that "
                              "first");
    if (geteuid() != 0 && proc_number(&status, "\nUid:") != geteuid())
        return error_set(err, "no permission to attach, since the process is another user's: run "
                              "profview with sudo");
    if (proc_number(&scope, "") == 3)
        return error_set(err, "this system lets nobody attach to a process (kernel.yama.ptrace_"
                              "scope is 3): read a core of it instead");
    if (geteuid() != 0 && proc_number(&scope, "") > 0)
        return error_set(err, "no permission to attach: run profview with sudo, or allow it with "
                              "`sudo sysctl kernel.yama.ptrace_scope=0`");
    return error_set(err, "no permission to attach: run profview with sudo, or give its container "
                          "the capability SYS_PTRACE");
}
