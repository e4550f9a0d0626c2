#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"

/* In the folder that `path` is in. -1 if there can be no such file. */
static int open_nameless(const char *path)
{
    size_t size = text_base_name(path) - path;
    char *directory = size ? strndup(path, size) : strdup(".");
    int fd = directory ? system_open_nameless(directory) : -1;
    free(directory);
    return fd;
}

static int open_temporary(struct output *output)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char *name;
    if (asprintf(&name, "%.*s.profview-%ld-%ld.tmp",
                 (int)(text_base_name(output->path) - output->path), output->path, (long)getpid(),
                 now.tv_nsec) < 0)
        return -1;
    output->temporary = name;
    int fd = open_nameless(output->path);
    if (fd < 0) {
        fd = open(output->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
        output->named = fd >= 0;
    }
    return fd;
}

static int open_destination(struct output *output, const char *path)
{
    struct stat old;
    bool is_stdout = strcmp(path, "-") == 0;
    bool exists = !is_stdout && stat(path, &old) == 0;
    bool replaces = exists && S_ISREG(old.st_mode);
    output->path = replaces ? realpath(path, NULL) : strdup(is_stdout ? "standard output" : path);
    if (!output->path)
        return -1;
    if (is_stdout)
        return dup(STDOUT_FILENO);
    if (exists && !replaces)
        return open(path, O_WRONLY | O_CLOEXEC);
    int fd = open_temporary(output);
    if (fd >= 0 && replaces)
        fchmod(fd, old.st_mode & 0777);
    return fd;
}

bool output_open(struct output *output, const char *path, struct error *err)
{
    *output = (struct output){0};
    int fd = open_destination(output, path);
    output->file = fd < 0 ? NULL : fdopen(fd, "wb");
    if (output->file)
        return true;
    error_errno(err, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    output_abandon(output);
    return false;
}

bool output_rename(struct output *output, const char *path, struct error *err)
{
    char *copy = strdup(path);
    if (!copy)
        return error_memory(err);
    free(output->path);
    output->path = copy;
    return true;
}

/* A link cannot replace a file, hence the two steps. No signal is taken between them. */
static bool move_into_place(struct output *output)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (!output->named)
        output->named = system_link_nameless(fileno(output->file), output->temporary);
    bool moved = output->named && rename(output->temporary, output->path) == 0;
    output->named = output->named && !moved;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return moved;
}

bool output_commit(struct output *output, struct error *err)
{
    bool ok = fflush(output->file) == 0 && !ferror(output->file);
    if (ok && output->temporary)
        ok = system_sync(fileno(output->file)) && move_into_place(output);
    if (!ok)
        error_errno(err, "cannot write %s", output->path);
    output_abandon(output);
    return ok;
}

void output_abandon(struct output *output)
{
    if (output->file)
        fclose(output->file);
    if (output->named)
        unlink(output->temporary);
    free(output->path);
    free(output->temporary);
    *output = (struct output){0};
}

bool output_write(const char *path, const void *data, size_t size, struct error *err)
{
    struct output output;
    if (!output_open(&output, path, err))
        return false;
    fwrite(data, 1, size, output.file);
    return output_commit(&output, err);
}

FILE *output_open_scratch(struct error *err)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !folder[0])
        folder = P_tmpdir;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/profview-XXXXXX", folder);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0) {
        error_errno(err, "cannot make a temporary file in %s", folder);
        return NULL;
    }
    unlink(path);
    FILE *file = fdopen(fd, "w+b");
    if (!file) {
        close(fd);
        error_memory(err);
    }
    return file;
}

static bool stat_path(const char *path, int standard_fd, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(standard_fd, status) : stat(path, status)) == 0;
}

bool output_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

bool output_is_input(const char *output_path, const char *input_path)
{
    struct stat out, in;
    return stat_path(output_path, STDOUT_FILENO, &out) &&
           stat_path(input_path, STDIN_FILENO, &in) && S_ISREG(in.st_mode) &&
           out.st_dev == in.st_dev && out.st_ino == in.st_ino;
}
