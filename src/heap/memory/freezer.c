#include "heap/memory/freezer.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "heap/memory/proc.h"

#define RESTART_UNLESS_HANDLED 514 /* Linux's ERESTARTNOHAND */
#define QUICK_LOOKS 50
#define NAP_NANOSECONDS 50000
#define MOST_NAPS 20000
#define CONTROL_BLOCK_WORDS 256

enum thread_state {
    THREAD_ASLEEP,
    THREAD_STOPPING,
    THREAD_STOPPED,
    THREAD_GONE,
};

struct frozen_thread {
    pid_t id;
    enum thread_state state;
    int signal; /* that it was about to get when it stopped, or 0 */
};

typedef ARRAY(pid_t) thread_list;

static bool list_threads(pid_t pid, thread_list *list, struct error *err)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", (int)pid);
    DIR *folder = opendir(path);
    if (!folder)
        return proc_refusal(pid, err);
    list->count = 0;
    bool ok = true;
    for (struct dirent *entry; ok && (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        ok = id <= 0 || array_push(list, id);
    }
    closedir(folder);
    return ok || error_memory(err);
}

static bool has_exited(pid_t pid, pid_t id)
{
    struct proc_text status;
    proc_read(&status, "/proc/%d/task/%d/status", (int)pid, (int)id);
    return !strstr(status.text, "\nVmRSS:");
}

pid_t freezer_find_thread(pid_t pid)
{
    thread_list list = {0};
    struct error ignored;
    pid_t found = 0;
    bool is_listed = list_threads(pid, &list, &ignored);
    for (size_t i = 0; is_listed && !found && i < list.count; i++)
        if (!has_exited(pid, list.items[i]))
            found = list.items[i];
    array_free(&list);
    return found;
}

/* ---- Sleepers ---- */

struct sleep {
    uint32_t switches;
    uint64_t sp, pc;
};

static bool resumes_by_itself(long call)
{
    static const long calls[] = {
        SYS_futex,     SYS_poll,  SYS_ppoll,  SYS_select, SYS_pselect6,      SYS_clock_nanosleep,
        SYS_nanosleep, SYS_wait4, SYS_waitid, SYS_pause,  SYS_rt_sigsuspend, SYS_restart_syscall,
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i] == call)
            return true;
    return false;
}

/* Whether the thread is in a call that stopping it could disturb. */
static bool find_sleep(pid_t pid, pid_t id, struct sleep *sleep)
{
    enum {
        ARGUMENTS = 6
    };
    struct proc_text text;
    proc_read(&text, "/proc/%d/task/%d/syscall", (int)pid, (int)id);
    char *at;
    long call = strtol(text.text, &at, 10);
    if (at == text.text || call < 0 || resumes_by_itself(call))
        return false;
    for (size_t i = 0; i <= ARGUMENTS; i++)
        sleep->sp = strtoull(at, &at, 16);
    sleep->pc = strtoull(at, &at, 16);

    proc_read(&text, "/proc/%d/task/%d/status", (int)pid, (int)id);
    int64_t switches = proc_number(&text, "\nvoluntary_ctxt_switches:");
    sleep->switches = switches % INT32_MAX;
    return switches > 0 && strstr(text.text, "\nState:\tS");
}

static bool has_slept_on(const struct freezer *freezer, pid_t id, struct sleep *sleep)
{
    return find_sleep(freezer->pid, id, sleep) &&
           sleep->switches == map_get(&freezer->switches, id);
}

bool freezer_look(struct freezer *freezer, struct error *err)
{
    thread_list list = {0};
    bool ok = list_threads(freezer->pid, &list, err);
    for (size_t i = 0; ok && i < list.count; i++) {
        struct sleep sleep;
        if (find_sleep(freezer->pid, list.items[i], &sleep))
            ok = map_put(&freezer->switches, list.items[i], sleep.switches) || error_memory(err);
    }
    array_free(&list);
    return ok;
}

/* A sleeper's registers cannot be read. But Linux knows where its list of robust mutexes is, which
 * glibc keeps in the control block. That block starts with its own address. */
static uint64_t find_control_block(const struct dump *dump, pid_t id)
{
    uint64_t list = 0;
    size_t size;
    if (syscall(SYS_get_robust_list, id, &list, &size) != 0)
        return 0;
    for (uint64_t i = 0; list && i < CONTROL_BLOCK_WORDS; i++) {
        uint64_t address = list - WORD * i;
        if (dump_word(dump, address) == address && dump_field(dump, address, 2) == address)
            return address;
    }
    return 0;
}

bool freezer_has_held(const struct freezer *freezer)
{
    for (size_t i = 0; i < freezer->threads.count; i++) {
        const struct frozen_thread *thread = &freezer->threads.items[i];
        struct sleep sleep;
        if (thread->state == THREAD_ASLEEP && !has_slept_on(freezer, thread->id, &sleep))
            return false;
    }
    return true;
}

/* ---- Stopping ---- */

static bool take_thread(struct freezer *freezer, pid_t id, struct dump *dump, struct error *err)
{
    if (!array_reserve(&freezer->threads, 1) || !array_reserve(&dump->threads, 1))
        return error_memory(err);
    struct frozen_thread *frozen = &freezer->threads.items[freezer->threads.count++];
    *frozen = (struct frozen_thread){id, THREAD_GONE, 0};

    struct sleep sleep;
    bool may_sleep_on = !freezer->stops_sleepers && map_get(&freezer->switches, id) != MAP_NONE;
    if (may_sleep_on && has_slept_on(freezer, id, &sleep)) {
        struct thread thread = {id, .pc = sleep.pc, .is_in_system_call = true};
        thread.registers[REGISTER_SP] = sleep.sp;
        thread.control_block = find_control_block(dump, id);
        if (thread.control_block) {
            frozen->state = THREAD_ASLEEP;
            dump->threads.items[dump->threads.count++] = thread;
            return true;
        }
    }

    if (ptrace(PTRACE_SEIZE, id, NULL, NULL) != 0) {
        int cause = errno;
        if (has_exited(freezer->pid, id))
            return true;
        errno = cause;
        return proc_refusal(id, err);
    }
    frozen->state = THREAD_STOPPING;
    ptrace(PTRACE_INTERRUPT, id, NULL, NULL);
    return true;
}

static bool note_stop(struct frozen_thread *frozen, const siginfo_t *stop, struct dump *dump,
                      struct error *err)
{
    frozen->state = THREAD_STOPPED;
    frozen->signal = stop->si_status >> 8 ? 0 : stop->si_status;
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, frozen->id, NULL, &registers) != 0)
        return true;
    long call = (long)registers.orig_rax;
    if (call >= 0 && call != SYS_close && (long)registers.rax == -EINTR)
        ptrace(PTRACE_POKEUSER, frozen->id, offsetof(struct user_regs_struct, rax),
               (long)-RESTART_UNLESS_HANDLED);

    uint64_t state[THREAD_STATE_WORDS];
    _Static_assert(sizeof state == sizeof registers, "these are the registers of x86-64");
    memcpy(state, &registers, sizeof state);
    return array_push(&dump->threads, thread_from_state(frozen->id, state)) || error_memory(err);
}

/* The stop is only looked at, and not taken. So a signal that the thread was about to get is not
 * lost if profview dies, and neither is the exit status of a child. */
static bool await_stop(struct freezer *freezer, struct frozen_thread *frozen, struct dump *dump,
                       struct error *err)
{
    for (size_t looks = 0; looks < MOST_NAPS; looks++) {
        siginfo_t stop = {0};
        int failure =
            waitid(P_PID, frozen->id, &stop, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL);
        if (!failure && stop.si_code == CLD_TRAPPED)
            return note_stop(frozen, &stop, dump, err);
        bool is_late = looks >= QUICK_LOOKS;
        if (failure || stop.si_pid || (is_late && has_exited(freezer->pid, frozen->id))) {
            frozen->state = THREAD_GONE;
            return true;
        }
        if (is_late)
            nanosleep(&(struct timespec){0, NAP_NANOSECONDS}, NULL);
        else
            sched_yield();
    }
    return error_set(err, "a thread of the process does not stop, as when it waits for a disk");
}

static bool is_known(const struct freezer *freezer, pid_t id)
{
    for (size_t i = 0; i < freezer->threads.count; i++)
        if (freezer->threads.items[i].id == id)
            return true;
    return false;
}

/* A thread may start another just before it stops, so the list is read until it has no news. */
bool freezer_stop(struct freezer *freezer, struct dump *dump, struct error *err)
{
    thread_list list = {0};
    dump->threads.count = 0;
    bool ok = true;
    for (size_t done = SIZE_MAX; ok && done != freezer->threads.count;) {
        done = freezer->threads.count;
        ok = list_threads(freezer->pid, &list, err);
        for (size_t i = 0; ok && i < list.count; i++)
            if (!is_known(freezer, list.items[i]))
                ok = take_thread(freezer, list.items[i], dump, err);
        struct error later;
        for (size_t i = done; i < freezer->threads.count; i++)
            if (freezer->threads.items[i].state == THREAD_STOPPING)
                ok &= await_stop(freezer, &freezer->threads.items[i], dump, ok ? err : &later);
    }
    array_free(&list);
    if (ok && dump->threads.count == 0)
        return error_set(err, "the process has ended");
    return ok;
}

void freezer_thaw(struct freezer *freezer)
{
    for (size_t i = 0; i < freezer->threads.count; i++) {
        const struct frozen_thread *thread = &freezer->threads.items[i];
        if (thread->state == THREAD_STOPPED)
            ptrace(PTRACE_DETACH, thread->id, NULL, (long)thread->signal);
    }
    freezer->threads.count = 0;
}

void freezer_free(struct freezer *freezer)
{
    array_free(&freezer->threads);
    map_free(&freezer->switches);
}
