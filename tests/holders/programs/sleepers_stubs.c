#include <caml/mlvalues.h>
#include <caml/signals.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>

/* The first two calls return when the descriptor is closed, and the others after an hour. */
static int call(int kind, int fd)
{
    struct timespec hour = {.tv_sec = 3600};
    if (kind == 0) {
        struct epoll_event event = {.events = EPOLLIN};
        int set = epoll_create1(0);
        epoll_ctl(set, EPOLL_CTL_ADD, fd, &event);
        return epoll_wait(set, &event, 1, -1);
    }
    if (kind == 1)
        return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 3600000);
    if (kind == 2)
        return nanosleep(&hour, NULL);
    if (kind == 3) {
        sigset_t signals;
        sigemptyset(&signals);
        sigaddset(&signals, SIGUSR2);
        return sigtimedwait(&signals, NULL, &hour);
    }
    int pair[2];
    char byte;
    struct timeval patience = {.tv_sec = 3600};
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    return (int)recv(pair[0], &byte, 1, 0);
}

value sleep_in(value kind, value fd)
{
    caml_enter_blocking_section();
    int result = call(Int_val(kind), Int_val(fd));
    caml_leave_blocking_section();
    return Val_bool(result > 0);
}
