#include "config.h"

#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef HAVE_MACH_O_DYLD_H
#include <mach-o/dyld.h>
#endif
#ifdef HAVE_MALLOC_TRIM
#include <malloc.h>
#endif

/* ---- Files ---- */

struct timespec system_write_time(const struct stat *status)
{
#ifdef HAVE_STRUCT_STAT_ST_MTIMESPEC
    return status->st_mtimespec;
#else
    return status->st_mtim;
#endif
}

struct timespec system_change_time(const struct stat *status)
{
#ifdef HAVE_STRUCT_STAT_ST_MTIMESPEC
    return status->st_ctimespec;
#else
    return status->st_ctim;
#endif
}

bool system_same_write_time(const struct stat *a, const struct stat *b)
{
    struct timespec first = system_write_time(a);
    struct timespec second = system_write_time(b);
    return first.tv_sec == second.tv_sec && first.tv_nsec == second.tv_nsec;
}

/* On macOS, fsync() leaves the data in the drive's cache. Not every file system can do better. */
bool system_sync(int fd)
{
#if HAVE_DECL_F_FULLFSYNC
    if (fcntl(fd, F_FULLFSYNC) == 0)
        return true;
#endif
    return fsync(fd) == 0 || errno == EINVAL || errno == ENOTSUP;
}

int system_open_nameless(const char *folder)
{
#if HAVE_DECL_O_TMPFILE
    if (access("/proc/self/fd", X_OK) != 0)
        return -1; /* the file could never get a name */
    return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
#else
    (void)folder;
    errno = ENOTSUP;
    return -1;
#endif
}

bool system_link_nameless(int fd, const char *path)
{
    char self[48];
    snprintf(self, sizeof self, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

bool system_program_path(char path[PATH_MAX])
{
#ifdef HAVE_MACH_O_DYLD_H
    char given[PATH_MAX];
    uint32_t size = sizeof given;
    return _NSGetExecutablePath(given, &size) == 0 && realpath(given, path);
#else
    return realpath("/proc/self/exe", path) != NULL;
#endif
}

/* ---- Pipes and sockets ---- */

/* Without these flags a descriptor is marked in a second step. system_spawn() covers the gap. */
#if HAVE_DECL_SOCK_CLOEXEC
#define STREAM (SOCK_STREAM | SOCK_CLOEXEC)
#else
#define STREAM SOCK_STREAM
#endif

static void close_on_exec(int fd)
{
    fcntl(fd, F_SETFD, FD_CLOEXEC);
}

bool system_pipe(int ends[2])
{
#if HAVE_DECL_PIPE2
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
#else
    if (pipe(ends) != 0)
        return false;
    close_on_exec(ends[0]);
    close_on_exec(ends[1]);
#endif
#if HAVE_DECL_F_SETNOSIGPIPE
    /* macOS sends the signal to the whole process, and not to the thread that wrote. */
    fcntl(ends[1], F_SETNOSIGPIPE, 1);
#endif
    return true;
}

bool system_socket_pair(int sockets[2])
{
    if (socketpair(AF_UNIX, STREAM, 0, sockets) != 0)
        return false;
    close_on_exec(sockets[0]);
    close_on_exec(sockets[1]);
    return true;
}

int system_socket(int family)
{
    int fd = socket(family, STREAM, 0);
    if (fd >= 0)
        close_on_exec(fd);
    return fd;
}

bool system_peer_has_closed(int socket)
{
#if HAVE_DECL_POLLRDHUP
    struct pollfd watch = {.fd = socket, .events = POLLRDHUP};
    return poll(&watch, 1, 0) > 0;
#else
    /* This cannot see an end that comes after bytes which nobody has read yet. */
    char next;
    ssize_t count = recv(socket, &next, 1, MSG_PEEK | MSG_DONTWAIT);
    return count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
#endif
}

/* ---- Threads and programs ---- */

int system_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    int failure = pthread_attr_init(&attributes);
    if (failure)
        return failure;
    failure = pthread_attr_setstacksize(&attributes, SYSTEM_STACK_SIZE);
    if (!failure)
        failure = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return failure;
}

long system_core_count(void)
{
#ifdef HAVE_SCHED_GETAFFINITY
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

static int spawn_with(pid_t *child, char *const arguments[], int socket,
                      const posix_spawnattr_t *attributes)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    for (int fd = STDIN_FILENO; !failure && fd <= STDERR_FILENO; fd++) {
        if (socket >= 0 && fd != STDERR_FILENO)
            failure = posix_spawn_file_actions_adddup2(&actions, socket, fd);
        else
            failure = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    }
    if (!failure)
        failure = posix_spawnp(child, arguments[0], &actions, attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

int system_spawn(pid_t *child, char *const arguments[], int socket, bool own_group)
{
    posix_spawnattr_t attributes;
    int failure = posix_spawnattr_init(&attributes);
    if (failure)
        return failure;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    short flags = POSIX_SPAWN_SETSIGMASK;
    if (own_group)
        flags |= POSIX_SPAWN_SETPGROUP;
#if HAVE_DECL_POSIX_SPAWN_CLOEXEC_DEFAULT
    flags |= POSIX_SPAWN_CLOEXEC_DEFAULT;
#endif
    posix_spawnattr_setflags(&attributes, flags);
    failure = spawn_with(child, arguments, socket, &attributes);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

const char *system_browser(void)
{
    return BROWSER_OPENER;
}

/* ---- Memory ---- */

static void *map_zeros(size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
#ifdef MAP_NORESERVE
    flags |= MAP_NORESERVE;
#endif
    return mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
}

void *system_grow_mapping(void *old, size_t *capacity, size_t size)
{
#if HAVE_DECL_MREMAP_MAYMOVE
    void *grown = old ? mremap(old, *capacity, size, MREMAP_MAYMOVE) : map_zeros(size);
    if (grown == MAP_FAILED)
        return NULL;
    madvise(grown, size, MADV_HUGEPAGE);
#else
    /* Doubling keeps the cost of all the copies in proportion to the final size. */
    if (size / 2 < *capacity)
        size = 2 * *capacity;
    void *grown = map_zeros(size);
    if (grown == MAP_FAILED)
        return NULL;
    if (old) {
        memcpy(grown, old, *capacity);
        munmap(old, *capacity);
    }
#endif
    *capacity = size;
    return grown;
}

bool system_read_process(pid_t pid, uint64_t address, void *out, size_t size)
{
#ifdef HAVE_PROCESS_VM_READV
    struct iovec here = {out, size};
    struct iovec there = {(void *)(uintptr_t)address, size}; /* NOLINT(performance-no-int-to-ptr) */
    return process_vm_readv(pid, &here, 1, &there, 1, 0) == (ssize_t)size;
#else
    (void)pid, (void)address, (void)out, (void)size;
    errno = ENOTSUP;
    return false;
#endif
}

void system_tune_allocator(void)
{
#ifdef HAVE_MALLOC_TRIM
    /* Left alone, the threshold creeps up, and large arrays are then copied as they grow. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20); /* what a query frees, the next one needs */
#endif
}

/* A large document is millions of small blocks. Once they are freed, glibc keeps them for the next
 * one, and in its "fast bins" even malloc_trim() cannot give them back. */
void system_prepare_to_trim(void)
{
#ifdef HAVE_MALLOC_TRIM
    mallopt(M_MXFAST, 0);
#endif
}

void system_trim_memory(void)
{
#ifdef HAVE_MALLOC_TRIM
    malloc_trim(0);
#endif
}
