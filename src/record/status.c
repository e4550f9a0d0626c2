#include "record/status.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "record/letter.h"

#define STATUS_LIMIT 8192
#define MOST_KILOBYTES (INT64_C(1) << 44)

struct proc_path {
    char text[64];
};

static struct proc_path proc_path(pid_t pid, const char *name)
{
    struct proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", (int)pid, name);
    return path;
}

int status_open(pid_t pid)
{
    return open(proc_path(pid, "status").text, O_RDONLY | O_CLOEXEC);
}

/* 0 if there is no such line. */
static int64_t number_after(const char *text, const char *label)
{
    const char *line = strstr(text, label);
    int64_t number = line ? strtoll(line + strlen(label), NULL, 10) : 0;
    return number > 0 && number < MOST_KILOBYTES ? number : 0;
}

struct process_status status_parse(const char *text, size_t size)
{
    char copy[STATUS_LIMIT];
    snprintf(copy, sizeof copy, "%.*s", (int)size, text);
    struct process_status status = {
        .parent_pid = (pid_t)number_after(copy, "\nPPid:"),
        .resident = 1024 * number_after(copy, "\nVmRSS:"),
        .peak = 1024 * number_after(copy, "\nVmHWM:"),
        .shared = 1024 * number_after(copy, "\nRssShmem:"),
    };
    status.files = 1024 * number_after(copy, "\nRssFile:") + status.shared;
    status.has_size = status.resident > 0;
    status.is_gone = !strstr(copy, "\nVmRSS:") && number_after(copy, "\nThreads:") <= 1;
    return status;
}

struct process_status status_read(int fd)
{
    char text[STATUS_LIMIT];
    ssize_t size = pread(fd, text, sizeof text, 0);
    if (size <= 0)
        return (struct process_status){.is_gone = true};
    return status_parse(text, size);
}

/* Returns the size of the text, which ends in a NUL. */
static size_t read_small_file(const char *path, char *text, size_t room)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, text, room - 1);
    if (fd >= 0)
        close(fd);
    if (size < 0)
        size = 0;
    text[size] = '\0';
    return size;
}

void status_identify(struct opening *opening)
{
    pid_t pid = opening->pid;
    ssize_t size = readlink(proc_path(pid, "exe").text, opening->executable, PATH_MAX - 1);
    opening->executable[size < 0 ? 0 : size] = '\0';

    /* The kernel's name is that of a script and not of its interpreter, but is cut short. */
    read_small_file(proc_path(pid, "comm").text, opening->name, sizeof opening->name);
    opening->name[strcspn(opening->name, "\n")] = '\0';
    const char *file_name = text_base_name(opening->executable);
    if (text_starts_with(file_name, opening->name))
        snprintf(opening->name, sizeof opening->name, "%.*s", NAME_MAX, file_name);

    char *command = opening->command;
    size_t length = read_small_file(proc_path(pid, "cmdline").text, command, COMMAND_LIMIT);
    for (size_t i = 0; i + 1 < length; i++)
        if (command[i] == '\0')
            command[i] = ' ';
    if (length == COMMAND_LIMIT - 1)
        memcpy(command + COMMAND_LIMIT - sizeof "...", "...", sizeof "...");
}
