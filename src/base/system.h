/* What differs between operating systems. configure finds the differences, and only system.c acts
 * on them, so the rest of the viewer is plain POSIX. The recorder is built only for Linux, and
 * calls it directly. */
#ifndef BASE_SYSTEM_H
#define BASE_SYSTEM_H

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

/* POSIX leaves it to the program to declare this. */
extern char **environ; /* NOLINT(readability-redundant-declaration) */

/* A function here that fails sets errno, unless it returns the error's number. */

/* ---- Files ---- */

/* When a file's content was last written, and when anything about the file last changed. */
struct timespec system_write_time(const struct stat *status);
struct timespec system_change_time(const struct stat *status);
bool system_same_write_time(const struct stat *a, const struct stat *b);

/* Waits until what was written is on the disk itself. */
bool system_sync(int fd);

/* A file without a name vanishes with the process, however that ends. The first function returns -1
 * if the system or the folder has no such files. The second gives the file a name. */
int system_open_nameless(const char *folder);
bool system_link_nameless(int fd, const char *path);

/* The real path of the program that is running. */
bool system_program_path(char path[PATH_MAX]);

/* ---- Pipes and sockets. Other programs do not inherit them. ---- */

/* A thread that blocks SIGPIPE can write to this pipe after its reader has gone. */
bool system_pipe(int ends[2]);
bool system_socket_pair(int sockets[2]);
int system_socket(int family);

/* Whether the other side of a connection has stopped sending. It does not wait. */
bool system_peer_has_closed(int socket);

/* ---- Threads and programs ---- */

/* What Linux gives a thread. macOS would give it 512 KiB, and musl 128 KiB. */
#define SYSTEM_STACK_SIZE ((size_t)8 << 20)

/* Returns 0, or the number of an error. */
int system_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* How many cores this process may use. */
long system_core_count(void);

/* Starts a program, which is sought on the PATH, with no signal blocked. Its standard input and
 * output are `socket`, or /dev/null if that is -1, and its errors go to /dev/null. In a process
 * group of its own, the program outlives a Ctrl-C. Returns 0, or the number of an error. */
int system_spawn(pid_t *child, char *const arguments[], int socket, bool own_group);

/* The program that opens an address in the user's browser. */
const char *system_browser(void);

/* ---- Memory ---- */

/* Makes a mapping of zeros, or enlarges `old`, which has `*capacity` bytes, to at least `size`
 * bytes. It may move. NULL on failure, and `old` then stays as it was. munmap() frees it. */
void *system_grow_mapping(void *old, size_t *capacity, size_t size);

/* Only Linux can read another process. */
bool system_read_process(pid_t pid, uint64_t address, void *out, size_t size);

/* Advice to glibc's malloc(), which other allocators do without. The first is for any run, and the
 * second for a server that calls the third after a heavy request. */
void system_tune_allocator(void);
void system_prepare_to_trim(void);
void system_trim_memory(void);

#endif
