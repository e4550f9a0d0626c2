/* Ctrl-C goes straight to the program, and the recorder cannot hold it back. So the agent's handler
 * stands in front of the program's own action, and waits there for the snapshot. The program sets
 * and reads its action as ever, and sees nothing of that handler.
 *
 * The signal may find the collector in the middle of moving blocks, and it cannot finish while the
 * handler waits. The handler then returns, and the recorder sends the signal again afterwards. */
#include "agent/farewell.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "agent/outlet.h"

static struct {
    int (*sigaction)(int number, const struct sigaction *action, struct sigaction *old);
    sighandler_t (*signal)(int number, sighandler_t handler);
    sighandler_t (*old_signal)(int number, sighandler_t handler);
} next;

static pid_t owner; /* of the actions below, which a child of vfork() must leave alone; or 0 */
static struct sigaction actions[2];

/* dlsym() may not be called in a signal handler. But to have a handler, a program has been here. */
static void find_next(void)
{
    if (next.sigaction)
        return;
    next.signal = dlsym(RTLD_NEXT, "signal");
    next.old_signal = dlsym(RTLD_NEXT, "__sysv_signal");
    next.sigaction = dlsym(RTLD_NEXT, "sigaction");
}

static int set_real_action(int number, const struct sigaction *action, struct sigaction *old)
{
    find_next();
    return next.sigaction(number, action, old);
}

static struct sigaction *action_for(int number)
{
    return &actions[number == SIGTERM];
}

static bool is_watched(int number)
{
    return (number == SIGINT || number == SIGTERM) && owner && owner == getpid();
}

/* ---- Waiting ---- */

/* False if the recorder will send the signal again. */
static bool ask(enum wish wish, int number, const void *context)
{
    struct channel *channel = outlet_channel();
    if (!channel || !channel->wants_last_snapshot || owner != getpid())
        return true;
    if (number && atomic_exchange(&channel->lets_signal_pass, false))
        return true;
    unsigned idle = WISH_NONE;
    if (!atomic_compare_exchange_strong(&channel->wish, &idle, WISH_BEING_MADE))
        return true;
    channel->signal_number = number;
    channel->signal_context = (uintptr_t)context;
    channel->wish = wish;
    outlet_await_answer();
    return atomic_exchange(&channel->wish, WISH_NONE) != WISH_PUT_OFF;
}

/* ---- Signals ---- */

static void on_signal(int number, siginfo_t *information, void *context)
{
    /* A call that the signal has made fail must not return without it. */
    const ucontext_t *interrupted = context;
    bool has_failed = interrupted->uc_mcontext.gregs[REG_RAX] == -EINTR;
    if (!ask(has_failed ? WISH_IN_SYSTEM_CALL : WISH_BEFORE_SIGNAL, number, context))
        return;

    struct sigaction action = *action_for(number);
    struct sigaction by_default = {.sa_handler = SIG_DFL};
    if (action.sa_handler == SIG_IGN)
        return;
    if (action.sa_handler == SIG_DFL) {
        set_real_action(number, &by_default, NULL);
        raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        sigaction(number, &by_default, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, information, context);
    else
        action.sa_handler(number);
}

/* An ignored signal must really be ignored, since an exec passes that on. */
static int install(int number, const struct sigaction *action)
{
    if (action->sa_handler == SIG_IGN)
        return set_real_action(number, action, NULL);
    struct sigaction own = *action;
    own.sa_sigaction = on_signal;
    own.sa_flags = (int)((action->sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
    if (action->sa_handler == SIG_DFL) /* a fiber has no room for a handler */
        own.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    return set_real_action(number, &own, NULL);
}

EXPORTED int sigaction(int number, const struct sigaction *restrict action,
                       struct sigaction *restrict old)
{
    if (!is_watched(number))
        return set_real_action(number, action, old);
    /* The C library's own functions, such as system(), change the real action. */
    struct sigaction before;
    if (set_real_action(number, NULL, &before) != 0)
        return -1;
    if (before.sa_sigaction == on_signal)
        before = *action_for(number);
    if (action && action->sa_sigaction != on_signal)
        *action_for(number) = *action;
    if (action && install(number, action_for(number)) != 0)
        return -1;
    if (old)
        *old = before;
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction old;
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    if (is_watched(number) && handler != SIG_ERR)
        return set_handler(number, handler, SA_RESTART);
    find_next();
    return next.signal(number, handler);
}

/* This is what signal() stands for in strict ISO C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    if (is_watched(number) && handler != SIG_ERR)
        return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
    find_next();
    return next.old_signal(number, handler);
}

/* ---- The process ---- */

void farewell_start(void)
{
    owner = getpid();
    static const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (set_real_action(numbers[i], NULL, action_for(numbers[i])) == 0)
            install(numbers[i], action_for(numbers[i]));
}

void farewell_after_fork(void)
{
    if (owner)
        owner = getpid();
}

void farewell_at_exit(void)
{
    if (owner)
        ask(WISH_AT_EXIT, 0, NULL);
}
