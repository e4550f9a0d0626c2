#include "tui/arrivals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define QUEUE_SIZE 4096 /* of a terminal's input */

/* The keyboard, opened anew so that its flags are not shared with the shell. */
static atomic_int watched = -1;

static atomic_size_t taken;            /* the bytes that were read from the queue */
static atomic_bool is_end[QUEUE_SIZE]; /* an arrival ended after so many bytes */
static size_t waiting_before_read;

static size_t waiting(void)
{
    int count = 0;
    if (ioctl(watched, FIONREAD, &count) < 0)
        return 0;
    return (size_t)count;
}

static void note_arrival(int number)
{
    (void)number;
    int saved = errno;
    is_end[(taken + waiting()) % QUEUE_SIZE] = true;
    errno = saved;
}

void arrivals_start(int keyboard)
{
    const char *path = ttyname(keyboard);
    if (!path)
        return;
    struct sigaction action = {.sa_handler = note_arrival, .sa_flags = SA_RESTART};
    if (sigaction(SIGIO, &action, NULL) < 0)
        return;
    watched = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (watched < 0)
        return;
    if (fcntl(watched, F_SETOWN, getpid()) < 0 || fcntl(watched, F_SETFL, O_ASYNC) < 0)
        arrivals_stop();
}

/* The handler stays, since a signal that is still on its way would otherwise end the program. */
void arrivals_stop(void)
{
    int keyboard = atomic_exchange(&watched, -1);
    if (keyboard < 0)
        return;
    fcntl(keyboard, F_SETFL, 0); /* on macOS, O_ASYNC would stay with the terminal */
    close(keyboard);
}

static void mask_signal(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGIO);
    pthread_sigmask(how, &signals, NULL);
}

void arrivals_before_read(void)
{
    mask_signal(SIG_BLOCK);
    waiting_before_read = waiting();
}

void arrivals_after_read(void)
{
    size_t left = waiting();
    if (left < waiting_before_read)
        taken += waiting_before_read - left;
    mask_signal(SIG_UNBLOCK);
}

void arrivals_forget(void)
{
    for (size_t i = 0; i < QUEUE_SIZE; i++)
        atomic_store_explicit(&is_end[i], false, memory_order_relaxed);
    taken = 0;
}

bool arrivals_came_apart(size_t size)
{
    return taken > size && is_end[(taken - size) % QUEUE_SIZE];
}
