#include "record/relay.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"

static const int relayed_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                      SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

bool relay_open(struct relay *relay, sigset_t *before, struct error *err)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++)
        sigaddset(&signals, relayed_signals[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&signals, number);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGURG);
    sigprocmask(SIG_BLOCK, &signals, before);

    *relay = (struct relay){.witness_socket = -1};
    relay->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    return relay->signals >= 0 || error_errno(err, "cannot wait for signals");
}

/* ---- The witness ---- */

/* It answers each number with whether that signal is waiting, until profview is gone. */
static _Noreturn void be_witness(int socket)
{
    prctl(PR_SET_NAME, "signal-witness"); /* so that `pkill profview` is not taken for a group's */
    dup2(socket, 0);
    close_range(1, ~0U, 0);
    for (int number; read(0, &number, sizeof number) == sizeof number;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        bool has_come = sigtimedwait(&wanted, NULL, &(struct timespec){0}) == number;
        send(0, &has_come, sizeof has_come, MSG_NOSIGNAL);
    }
    _exit(0);
}

void relay_begin(struct relay *relay, pid_t program)
{
    relay->program = program;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    relay->witness = fork();
    if (relay->witness == 0)
        be_witness(ends[1]);
    close(ends[1]);
    relay->witness_socket = ends[0];
    struct timeval patience = {.tv_sec = 1};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

void relay_end(struct relay *relay)
{
    relay->program = 0;
    if (relay->witness_socket >= 0)
        close(relay->witness_socket);
    relay->witness_socket = -1;
    if (relay->witness > 0) {
        kill(relay->witness, SIGKILL);
        waitpid(relay->witness, NULL, 0);
    }
    relay->witness = 0;
}

static bool went_to_group(const struct relay *relay, int number)
{
    bool has_come = false;
    if (send(relay->witness_socket, &number, sizeof number, MSG_NOSIGNAL) < 0)
        return false;
    return recv(relay->witness_socket, &has_come, sizeof has_come, 0) > 0 && has_come;
}

/* ---- Signals ---- */

static void pass_on(struct relay *relay, const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    if (number == SIGINT && info->ssi_code == SI_KERNEL)
        relay->was_interrupted = true;
    else if (number == SIGINT || number == SIGTERM || number == SIGHUP)
        relay->was_told_to_end = true;
    relay->was_asked_for_snapshot |= number == SIGURG;
    if (number == SIGCHLD || number == SIGURG || !relay->program)
        return;

    bool has_reached_program = went_to_group(relay, number) && getpgid(relay->program) == getpgrp();
    if (!has_reached_program && (pid_t)info->ssi_pid != relay->program)
        kill(relay->program, number);
}

void relay_pass_on(struct relay *relay)
{
    struct signalfd_siginfo info;
    while (read(relay->signals, &info, sizeof info) == sizeof info)
        pass_on(relay, &info);
}

void relay_close(struct relay *relay)
{
    relay_end(relay);
    if (relay->signals >= 0)
        close(relay->signals);
    relay->signals = -1;
}
