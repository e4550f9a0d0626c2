/* The agent is the library that `profview record` preloads into a program. This file follows the
 * life of the process: its start, its forks and its exit. channel.h says how it talks to the
 * recorder, native.h how it samples malloc, and memprof.c how it samples OCaml's heap.
 *
 * The program must not notice any of it. So the agent prints nothing, keeps no descriptor, starts
 * no thread and leaves errno alone. Its only signal handler is hidden (farewell.c). Whatever fails
 * only ends the recording. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "agent/allocator.h"
#include "agent/events.h"
#include "agent/farewell.h"
#include "agent/frame_rules.h"
#include "agent/gauges.h"
#include "agent/memprof.h"
#include "agent/native.h"
#include "agent/runtime.h"

static unsigned abilities;

/* Needs the lock. */
static void send_start(void)
{
    const char *version = runtime ? runtime->name : "";
    if (!outlet_begin(MESSAGE_START, 1 + text_words(strlen(version))))
        return;
    outlet_put(abilities);
    outlet_put_text(version, strlen(version));
    outlet_end();
}

/* ---- Forks ---- */

/* The lock is held across the fork, so that the child's tables are whole, and so that the recorder
 * knows just which blocks it inherits. */
static THREAD_LOCAL bool locked_for_fork;

static void before_fork(void)
{
    locked_for_fork = outlet_lock();
    if (locked_for_fork)
        outlet_announce_fork();
}

static void after_fork_in_parent(void)
{
    if (locked_for_fork)
        outlet_unlock();
}

static void after_fork_in_child(void)
{
    farewell_after_fork();
    if (!locked_for_fork)
        return;
    struct channel *channel = outlet_open_in_child() ? outlet_channel() : NULL;
    if (channel) {
        channel->has_heap = runtime_has_started();
        channel->samples_ocaml = abilities & SAMPLES_OCAML;
        events_forget_frames();
        native_reseed();
        gauges_publish();
        send_start();
    }
    outlet_unlock();
}

/* ---- Start ---- */

static const char *find_variable(char **environment, const char *name)
{
    size_t size = strlen(name);
    for (char **entry = environment; entry && *entry; entry++)
        if (strncmp(*entry, name, size) == 0 && (*entry)[size] == '=')
            return *entry + size + 1;
    return NULL;
}

static void start_in_ocaml(const struct channel *channel)
{
    abilities |= RUNS_OCAML;
    if (runtime->has_sampler)
        abilities |= HAS_SAMPLER;
    if (gauges_start())
        abilities |= READS_COLLECTOR;
    if (!runtime_is_native()) {
        abilities |= RUNS_BYTECODE;
        return;
    }
    if (runtime->has_sampler && !channel->leaves_ocaml_alone)
        abilities |= SAMPLES_OCAML;
    if (channel->takes_snapshots)
        farewell_start();
    memprof_await_runtime(abilities & SAMPLES_OCAML ? channel->rate : 0);
}

static void start_recording(const struct channel *channel)
{
    runtime_find();
    if (runtime)
        start_in_ocaml(channel);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    if (outlet_lock()) {
        send_start();
        outlet_unlock();
    }
}

/* The linker makes this the first of all constructors, so that the allocations of the others are
 * seen. The C library's has not run either, and getenv() does not work yet. */
__attribute__((constructor)) static void start(int count, char **arguments, char **environment)
{
    (void)count, (void)arguments;
    int saved_errno = errno;
    if (allocator_is_in_use())
        abilities |= SAMPLES_MALLOC;
    const char *address = find_variable(environment, CHANNEL_VARIABLE);
    const struct channel *channel = address && outlet_open(address) ? outlet_channel() : NULL;
    if (channel)
        start_recording(channel);
    native_start(channel ? channel->rate : 1);
    errno = saved_errno;
}

/* ---- Exit ---- */

/* The recorder reads the process's size now and then, but only this sees the very last peak. */
static void send_exit(void)
{
    static char status[4096];
    int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ssize_t size = read(fd, status, sizeof status);
    close(fd);
    const struct channel *channel = outlet_channel();
    if (size <= 0 || !channel || !outlet_begin(MESSAGE_EXIT, 1 + text_words(size) + GAUGE_COUNT))
        return;
    outlet_put_time();
    outlet_put_text(status, size);
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        outlet_put(channel->gauges[i]);
    outlet_end();
}

__attribute__((destructor)) static void finish(void)
{
    farewell_at_exit();
    if (!outlet_lock())
        return;
    int saved_errno = errno;
    send_exit();
    errno = saved_errno;
    outlet_unlock();
}

/* ---- Other libraries ---- */

/* Other code may later be loaded at the same addresses. */
EXPORTED int dlclose(void *library)
{
    int (*next_dlclose)(void *) = dlsym(RTLD_NEXT, "dlclose");
    int failure = next_dlclose(library);
    frame_rules_forget();
    if (outlet_lock()) {
        events_forget_frames();
        outlet_unlock();
    }
    return failure;
}

/* AddressSanitizer would refuse to run behind a preloaded library. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
EXPORTED const char *__asan_default_options(void);

EXPORTED const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
/* NOLINTEND(bugprone-reserved-identifier) */
