#include "record/file_names.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/text.h"

#define EXTENSION ".profview"
#define PROGRAM_LIMIT 64 /* bytes of its name */

bool file_names_check(const char *output, struct error *err)
{
    struct stat status;
    if (output && stat(output, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return error_set(err, "%s: this is a folder; give -o the name of a file", output);
        return access(output, W_OK) == 0 || error_errno(err, "%s: cannot write", output);
    }

    struct buffer folder = {0};
    if (output)
        buffer_append(&folder, output, text_base_name(output) - output);
    buffer_putc(&folder, '.');
    bool ok = access(buffer_text(&folder), W_OK) == 0;
    if (!ok && output)
        (void)error_errno(err, "%s: cannot write", output);
    else if (!ok)
        (void)error_errno(err, "cannot write a recording in this folder (choose a file with -o)");
    buffer_free(&folder);
    return ok;
}

static int create(const struct buffer *path, int flags, struct error *err)
{
    if (path->failed) {
        (void)error_memory(err);
        errno = ENOMEM;
        return -1;
    }
    int fd = open(path->data, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | flags, 0666);
    int cause = errno;
    if (fd < 0)
        (void)error_errno(err, "cannot write");
    errno = cause;
    return fd;
}

int file_names_create_first(const char *output, struct buffer *path, struct error *err)
{
    buffer_puts(path, output);
    return create(path, O_TRUNC, err);
}

/* The name must be safe to paste into a shell, and must not look like an option or be hidden. */
static void append_program(struct buffer *path, const char *program)
{
    if (!program[0])
        program = "program";
    for (size_t i = 0; program[i] && i < PROGRAM_LIMIT; i++) {
        unsigned char c = program[i];
        bool is_plain = ascii_is_letter_or_digit(c) || (i > 0 && strchr(".+-", c));
        buffer_putc(path, is_plain ? (char)c : '_');
    }
}

int file_names_create(const char *output, const char *program, pid_t pid, struct buffer *path,
                      struct error *err)
{
    for (unsigned attempt = 1;; attempt++) {
        buffer_clear(path);
        if (output) {
            size_t extension = text_ends_with(output, EXTENSION) ? strlen(EXTENSION) : 0;
            buffer_append(path, output, strlen(output) - extension);
            buffer_putc(path, '.');
        }
        append_program(path, program);
        buffer_printf(path, ".%d", (int)pid);
        if (attempt > 1)
            buffer_printf(path, ".%u", attempt);
        buffer_puts(path, EXTENSION);
        int fd = create(path, O_EXCL, err);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}
