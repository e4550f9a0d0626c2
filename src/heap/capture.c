#include "heap/capture.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

#include "base/parallel.h"
#include "base/system.h"
#include "base/units.h"
#include "heap/memory/freezer.h"
#include "heap/memory/mappings.h"
#include "heap/memory/proc.h"

#define MILLISECOND INT64_C(1000000)
#define NAP 100000                    /* nanoseconds between two attempts */
#define SLICE_WORDS ((size_t)4 << 20) /* copied between two looks at the sleepers */
#define WAKINGS_ALLOWED 3
#define PAGE_SIZE 4096

enum outcome {
    OUTCOME_TAKEN,
    OUTCOME_AGAIN,
    OUTCOME_FAILED,
};

struct attempt {
    struct capture *capture;
    struct inspector *inspector;
    struct dump *dump;
    struct error *err;

    struct freezer freezer;
    mapping_list mappings;
    size_t wakings;
    bool is_taken;
};

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

int64_t capture_size(pid_t pid)
{
    struct proc_text status;
    proc_read(&status, "/proc/%d/status", (int)pid);
    return 1024 * (proc_number(&status, "RssAnon:") + proc_number(&status, "VmSwap:"));
}

/* ---- Before the pause ---- */

/* The files are opened through /proc, so that they may be in a container, and so that the
 * executable may have been replaced. */
static bool find_program(struct attempt *attempt)
{
    char root[64], executable[64];
    snprintf(root, sizeof root, "/proc/%d/root", (int)attempt->dump->live_pid);
    snprintf(executable, sizeof executable, "/proc/%d/exe", (int)attempt->dump->live_pid);
    struct file_places places = {root, (const char *const[]){executable}, 1};
    if (!mappings_list(&attempt->mappings, attempt->dump, attempt->err))
        return false;
    uint64_t word;
    if (attempt->mappings.count > 0 &&
        !dump_read(attempt->dump, attempt->mappings.items[0].start, &word, sizeof word))
        return proc_refusal(attempt->capture->pid, attempt->err);
    return inspector_prepare(attempt->inspector, attempt->dump, &places, attempt->err);
}

static bool touch_pages(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct dump *dump = context;
    size_t end = dump->capacity / WORD;
    for (size_t i = index * SLICE_WORDS; i < end && i < (index + 1) * SLICE_WORDS;
         i += PAGE_SIZE / WORD)
        dump->words[i] = 0;
    return true;
}

/* Running out of memory here could get the process killed. And getting fresh pages takes as long as
 * filling them, so that is done before the pause. */
static bool make_room(struct attempt *attempt)
{
    int64_t size = capture_size(attempt->dump->live_pid);
    int64_t needed = capture_room_needed(size);
    int64_t room = proc_free_memory();
    if (needed > room)
        return error_set(attempt->err,
                         "a heap snapshot needs about %s of memory, and %s are free: make a core "
                         "with gcore, and read that on a larger machine",
                         units_amount(needed, "bytes").text,
                         units_amount(room > 0 ? room : 0, "bytes").text);
    if (!dump_reserve(attempt->dump, size, attempt->err))
        return false;
    size_t slices = attempt->dump->capacity / WORD / SLICE_WORDS + 1;
    return parallel_run(touch_pages, attempt->dump, slices, attempt->err);
}

/* ---- The pause ---- */

static bool is_at_system_call(const struct dump *dump, uint64_t pc)
{
    uint8_t code[4];
    if (!dump_read(dump, pc - 2, code, sizeof code))
        return false;
    return memcmp(code, "\x0F\x05", 2) == 0 || memcmp(code + 2, "\x0F\x05", 2) == 0;
}

static void leave_signal_handler(struct dump *dump, uint64_t address)
{
    static const int saved_as[REGISTER_COUNT] = {
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    };
    gregset_t saved;
    const struct thread *found = dump_thread_below(dump, address);
    if (!found ||
        !dump_read(dump, address + offsetof(ucontext_t, uc_mcontext), saved, sizeof saved))
        return;
    struct thread *thread = &dump->threads.items[found - dump->threads.items];
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        thread->registers[i] = saved[saved_as[i]];
    thread->pc = saved[REG_RIP];
    thread->is_in_system_call = is_at_system_call(dump, thread->pc);
}

static enum outcome copy_while_paused(struct attempt *attempt)
{
    struct capture *capture = attempt->capture;
    struct dump *dump = attempt->dump;
    const struct collector_signs *signs = &attempt->inspector->signs;
    if (!freezer_stop(&attempt->freezer, dump, attempt->err))
        return OUTCOME_FAILED;
    if (capture->signal_context)
        leave_signal_handler(dump, capture->signal_context);
    if (collector_is_moving(signs, dump) || collector_is_switching(signs, dump))
        return OUTCOME_AGAIN;

    if (!find_program(attempt) || !mappings_plan_copy(&attempt->mappings, dump, attempt->err))
        return OUTCOME_FAILED;
    size_t end = dump->size / WORD;
    for (size_t place = 1; place < end; place += SLICE_WORDS) {
        size_t stop = end - place < SLICE_WORDS ? end : place + SLICE_WORDS;
        if (!mappings_copy(dump, place, stop, attempt->err))
            return OUTCOME_FAILED;
        if (capture->tend)
            capture->tend(capture->context);
        if (!freezer_has_held(&attempt->freezer)) {
            attempt->freezer.stops_sleepers = ++attempt->wakings >= WAKINGS_ALLOWED;
            return OUTCOME_AGAIN;
        }
    }
    return OUTCOME_TAKEN;
}

static bool take(struct attempt *attempt)
{
    struct capture *capture = attempt->capture;
    struct dump *dump = attempt->dump;
    dump->live_pid = freezer_find_thread(capture->pid);
    if (!dump->live_pid)
        return error_set(attempt->err, "there is no such process, or it has ended");
    if (!freezer_look(&attempt->freezer, attempt->err) || !find_program(attempt) ||
        !make_room(attempt))
        return false;

    int64_t patience = capture->patience * MILLISECOND;
    for (int64_t start = now(); now() - start <= patience;) {
        if (capture->tend)
            capture->tend(capture->context);
        if (!dump_word(dump, attempt->inspector->signs.flag)) {
            size_t wakings = attempt->wakings;
            capture->time = now();
            enum outcome outcome = copy_while_paused(attempt);
            freezer_thaw(&attempt->freezer);
            capture->paused += now() - (int64_t)capture->time;
            if (outcome != OUTCOME_AGAIN)
                return outcome == OUTCOME_TAKEN;
            if (attempt->wakings > wakings) /* which is not the collector's fault */
                start = now();
        }
        nanosleep(&(struct timespec){0, NAP}, NULL);
    }
    capture->is_busy = true;
    return error_set(attempt->err, "the collector was moving blocks at every attempt: try again");
}

static void *run(void *context)
{
    struct attempt *attempt = context;
    attempt->is_taken = take(attempt);
    return NULL;
}

/* The work has a thread of its own, whose end lets go of the process whatever went wrong. Ctrl-Z is
 * put off, since the process would stay paused for as long as profview is. */
bool capture_take(struct capture *capture, struct inspector *inspector, struct dump *dump,
                  struct error *err)
{
    sigset_t stops, before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &stops, &before);
    struct attempt attempt = {capture, inspector, dump, err, .freezer.pid = capture->pid};
    pthread_t thread;
    int failure = system_start_thread(&thread, run, &attempt);
    if (!failure)
        pthread_join(thread, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    freezer_free(&attempt.freezer);
    array_free(&attempt.mappings);
    dump->live_pid = 0;
    if (failure)
        return error_set(err, "cannot start a thread: %s", strerror(failure));
    return attempt.is_taken;
}
