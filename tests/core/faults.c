/* Loaded with LD_PRELOAD, this makes things go wrong at exact moments, as the environment asks:
 *
 *   FAIL_ALLOCATION=N    the Nth allocation after main() has started fails
 *   FAIL_ABOVE=N         every allocation of more than N bytes fails
 *   COUNT_ALLOCATIONS=1  their number is printed at exit
 *   KILL_AT_SYNC=1       SIGKILL comes when an output is written but not yet in place
 *   CHANGE=shrink|rewrite|grow, CHANGE_FILE=PATH    after the first read of that file
 */
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the C library's own names */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static atomic_long allocations;
static long failing;
static size_t largest = SIZE_MAX;
static bool started;

/* main() calls this first. Libraries that start before it may not survive a failure. */
char *setlocale(int category, const char *locale)
{
    char *(*real)(int, const char *) = dlsym(RTLD_NEXT, "setlocale");
    char *result = real(category, locale);
    const char *setting = getenv("FAIL_ALLOCATION");
    failing = setting ? strtol(setting, NULL, 10) : 0;
    setting = getenv("FAIL_ABOVE");
    if (setting)
        largest = strtoul(setting, NULL, 10);
    started = true;
    return result;
}

static bool fails(size_t size)
{
    if (!started || (++allocations != failing && size <= largest))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails(size) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails(count * size) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return fails(size) ? NULL : __libc_realloc(old, size);
}

__attribute__((destructor)) static void report(void)
{
    if (getenv("COUNT_ALLOCATIONS"))
        fprintf(stderr, "%ld\n", (long)allocations);
}

int fsync(int fd)
{
    if (getenv("KILL_AT_SYNC"))
        raise(SIGKILL);
    return (int)syscall(SYS_fsync, fd);
}

static void change_file(const char *change, const char *path)
{
    FILE *file = fopen(path, strcmp(change, "shrink") == 0 ? "w"
                             : strcmp(change, "grow") == 0 ? "a"
                                                           : "r+");
    if (!file)
        abort();
    fputc(0x84, file); /* the byte that a Spacetime profile starts with anyway */
    fclose(file);
}

static bool is_open_on(int fd, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

ssize_t pread(int fd, void *out, size_t size, off_t offset)
{
    static atomic_flag changed = ATOMIC_FLAG_INIT;
    ssize_t got = syscall(SYS_pread64, fd, out, size, offset);
    const char *change = getenv("CHANGE");
    const char *path = getenv("CHANGE_FILE");
    if (change && path && is_open_on(fd, path) && !atomic_flag_test_and_set(&changed))
        change_file(change, path);
    return got;
}
