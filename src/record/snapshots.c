/* By default a snapshot is taken when the process has grown by a quarter, or has run for a part
 * longer than at the last one. That is put off for as long as the pauses would be too large a share
 * of the run. But when memory is about to become too short for a copy, the process may soon be
 * killed, and one is taken at any price. */
#include "record/snapshots.h"

#include <signal.h>

#include "heap/memory/proc.h"

#define MILLISECOND UINT64_C(1000000)
#define PAUSE_SHARE 0.017                 /* the promise is 2%, and a pause can only be estimated */
#define SHORTEST_RUN (1000 * MILLISECOND) /* or a process that grows fast would never get one */
#define GROWTH 1.25
#define LONGER_WITH_SAMPLES 1.5
#define LONGER_WITHOUT 1.125 /* the verdict then rests on the snapshots alone */
#define SHORTEST_GAP (100 * MILLISECOND)

/* For the first pause. */
#define NANOSECONDS_PER_BYTE 0.4
#define LEAST_PAUSE (1.0 * MILLISECOND)

/* A build starts thousands of compilers, so a child gets a last snapshot only from here on. */
#define NOTABLE_LIFE (500 * MILLISECOND)
#define NOTABLE_SIZE (32 << 20)

/* The agent has greeted by then, unless the program is static. */
#define AGENT_WAIT (1000 * MILLISECOND)

/* What follows a signal so soon, be it another or the exit, gets no snapshot of its own. */
#define SIGNAL_WAKE (2000 * MILLISECOND)

/* In milliseconds. */
#define PATIENCE 1000
#define LONG_PATIENCE 10000
#define PATIENCE_IN_HANDLER 20

#define MOST_FAILURES 5

void shared_inspector_release(struct shared_inspector *shared)
{
    if (!shared || --shared->users > 0)
        return;
    inspector_free(&shared->inspector);
    free(shared);
}

void heap_copy_free(struct heap_copy *copy)
{
    dump_free(&copy->dump);
    shared_inspector_release(copy->shared);
    copy->shared = NULL;
}

/* ---- When ---- */

static enum wish wish_of(const struct channel *channel)
{
    unsigned wish = channel ? channel->wish : WISH_NONE;
    return wish >= WISH_AT_EXIT && wish <= WISH_IN_SYSTEM_CALL ? wish : WISH_NONE;
}

/* False if the agent has stopped waiting. */
static bool answer(struct channel *channel, enum wish wish, enum wish reply)
{
    unsigned expected = wish;
    return atomic_compare_exchange_strong(&channel->wish, &expected, reply);
}

static bool is_affordable(const struct snapshot_plan *plan, uint64_t age, int64_t size)
{
    double pause = LEAST_PAUSE + NANOSECONDS_PER_BYTE * (double)size;
    if (plan->last_size > 0 && size > plan->last_size)
        pause = (double)plan->last_pause * (double)size / (double)plan->last_size;
    else if (plan->last_size > 0)
        pause = (double)plan->last_pause;
    return (double)plan->paused + pause <=
           PAUSE_SHARE * (double)(age > SHORTEST_RUN ? age : SHORTEST_RUN);
}

/* Whether there is room for a copy now, but would not be after two more steps of growth. */
static bool is_last_chance(struct snapshot_plan *plan, int64_t size)
{
    if (plan->has_had_last_chance || (double)size < GROWTH * (double)plan->size_at_last_look)
        return false;
    plan->size_at_last_look = size;
    double later = GROWTH * GROWTH * (double)size;
    double room_later = (double)proc_free_memory() - (later - (double)size);
    plan->has_had_last_chance = (double)capture_room_needed((int64_t)later) > room_later;
    return plan->has_had_last_chance;
}

static bool is_due_by_default(const struct snapshot_plan *plan, const struct channel *channel,
                              uint64_t now, int64_t size)
{
    uint64_t age = now - plan->start_time;
    uint64_t last_age = plan->last_time > plan->start_time ? plan->last_time - plan->start_time : 0;
    if (age - last_age < SHORTEST_GAP || !is_affordable(plan, age, size))
        return false;
    double longer = channel && channel->samples_ocaml ? LONGER_WITH_SAMPLES : LONGER_WITHOUT;
    return (double)size >= GROWTH * (double)plan->last_size ||
           (double)age >= longer * (double)last_age;
}

bool snapshots_are_due(struct snapshot_plan *plan, struct channel *channel, int64_t size)
{
    uint64_t now = channel_clock();
    uint64_t age = now - plan->start_time;
    enum wish wish = wish_of(channel);
    bool follows_signal = plan->last_signal_time && now - plan->last_signal_time < SIGNAL_WAKE;
    if (wish && (plan->has_given_up || follows_signal || !channel->has_heap)) {
        answer(channel, wish, WISH_GRANTED);
        return false;
    }
    if (wish || plan->put_off_signal)
        return true;
    if (plan->has_given_up || (channel && !channel->has_heap))
        return false;
    if (!channel && !plan->last_time && age < AGENT_WAIT)
        return false;

    if (channel && (age >= NOTABLE_LIFE || size >= NOTABLE_SIZE))
        channel->wants_last_snapshot = true;
    plan->is_requested |= is_last_chance(plan, size);
    if (plan->is_requested)
        return true;
    if (plan->period)
        return now - (plan->last_time ? plan->last_time : plan->start_time) >= plan->period;
    return is_due_by_default(plan, channel, now, size);
}

/* ---- Taking one ---- */

static void deliver_signal(struct snapshot_plan *plan, struct channel *channel)
{
    if (!plan->put_off_signal)
        return;
    channel->lets_signal_pass = true;
    kill(plan->pid, plan->put_off_signal);
    plan->put_off_signal = 0;
}

static int64_t cpu_time_of(pid_t pid)
{
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return 0;
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static bool copy_heap(struct snapshot_plan *plan, struct capture *capture, struct heap_copy *copy)
{
    if (!plan->shared) {
        plan->shared = calloc(1, sizeof *plan->shared);
        if (!plan->shared)
            return error_memory(&copy->failure);
        plan->shared->users = 1;
    }
    int64_t size = capture_size(plan->pid);
    copy->totals.cpu_time = cpu_time_of(plan->pid);
    bool is_taken = capture_take(capture, &plan->shared->inspector, &copy->dump, &copy->failure);
    plan->paused += capture->paused;
    plan->last_time = is_taken ? capture->time : channel_clock();
    if (!is_taken) {
        dump_free(&copy->dump);
        return false;
    }
    plan->last_size = size;
    plan->last_pause = capture->paused;
    copy->totals.pause = capture->paused / 1000;
    copy->shared = plan->shared;
    copy->shared->users++;
    return true;
}

bool snapshots_take(struct snapshot_plan *plan, struct channel *channel, struct capture *capture,
                    struct heap_copy *copy)
{
    enum wish wish = wish_of(channel);
    int signal_number = wish ? channel->signal_number : 0;
    bool may_put_off =
        wish == WISH_BEFORE_SIGNAL && (signal_number == SIGINT || signal_number == SIGTERM);
    capture->pid = plan->pid;
    capture->patience = plan->is_patient ? LONG_PATIENCE : PATIENCE;
    if (may_put_off)
        capture->patience = PATIENCE_IN_HANDLER;
    capture->signal_context = wish ? channel->signal_context : 0;
    *copy = (struct heap_copy){.totals.is_at_exit = wish == WISH_AT_EXIT};
    bool is_taken = copy_heap(plan, capture, copy);
    /* Without an agent, nothing else says that this is an OCaml program. */
    const struct runtime_version *version =
        plan->shared ? plan->shared->inspector.program.version : NULL;
    copy->is_unsupported = version ? version->refusal != NULL : !channel;
    if (capture->is_busy && may_put_off) {
        if (answer(channel, wish, WISH_PUT_OFF))
            plan->put_off_signal = signal_number;
        return false;
    }

    bool is_last = wish || plan->put_off_signal;
    if (signal_number || plan->put_off_signal)
        plan->last_signal_time = channel_clock();
    if (wish)
        answer(channel, wish, WISH_GRANTED);
    deliver_signal(plan, channel);
    plan->is_requested = false;
    plan->failures = is_taken || capture->is_busy ? 0 : plan->failures + 1;
    plan->has_given_up = copy->is_unsupported || (plan->failures >= MOST_FAILURES && !plan->period);
    if (plan->has_given_up && channel)
        channel->wants_last_snapshot = false;
    return is_taken || is_last || !capture->is_busy;
}

void snapshots_end(struct snapshot_plan *plan, struct channel *channel)
{
    deliver_signal(plan, channel);
    shared_inspector_release(plan->shared);
    plan->shared = NULL;
}
