#include "record/watcher.h"

#include <sys/shm.h>
#include <unistd.h>

#include "record/snapshots.h"

#define MILLISECOND UINT64_C(1000000)

/* The size is read often at first, so that a short run has a curve too. */
#define READINGS_IN_A_RUN 200
#define SHORTEST_PERIOD (2 * MILLISECOND)
#define LONGEST_PERIOD (100 * MILLISECOND)

/* Between two looks at a channel, in milliseconds. */
#define BUSY_WAIT 5
#define IDLE_WAIT 25

struct subject {
    uint64_t serial;
    pid_t pid;
    int status_fd;
    uint64_t start_time, reading_time; /* of the next reading */
    int64_t peak, size;                /* the latter without files */
    struct snapshot_plan snapshots;

    struct channel *channel; /* NULL without an agent */
    int segment;
    uint64_t read; /* words; the program could overwrite the channel's own count */
    bool is_attaching;
};

/* ---- Letters ---- */

static struct letter *new_letter(struct watcher *watcher, const struct subject *subject,
                                 enum letter_kind kind, size_t size)
{
    struct letter *letter = scribe_new_letter(watcher->scribe, size);
    if (!letter)
        return NULL;
    letter->kind = kind;
    letter->serial = subject->serial;
    letter->time = channel_clock();
    return letter;
}

static void post(struct watcher *watcher, const struct subject *subject, enum letter_kind kind,
                 const void *content, size_t size)
{
    struct letter *letter = new_letter(watcher, subject, kind, size);
    if (!letter)
        return;
    memcpy(letter->content, content, size);
    scribe_post(watcher->scribe, letter);
}

/* Returns how many words there were. */
static size_t drain(struct watcher *watcher, struct subject *subject)
{
    struct channel *channel = subject->channel;
    if (!channel)
        return 0;
    uint64_t written = atomic_load_explicit(&channel->written, memory_order_acquire);
    size_t count = written - subject->read;
    if (count > RING_WORDS)
        channel->is_abandoned = true;
    if (count == 0 || count > RING_WORDS)
        return 0;

    struct letter *letter = new_letter(watcher, subject, LETTER_MESSAGES, count * sizeof(uint64_t));
    if (!letter)
        return 0;
    for (size_t i = 0; i < count; i++)
        letter->content[i] = channel->ring[(subject->read + i) % RING_WORDS];
    subject->read = written;
    atomic_store_explicit(&channel->read, written, memory_order_release);
    scribe_post(watcher->scribe, letter);
    return count;
}

/* ---- Beginnings and ends ---- */

static void release(struct subject *subject)
{
    snapshots_end(&subject->snapshots, subject->channel);
    if (subject->status_fd >= 0)
        close(subject->status_fd);
    if (subject->channel)
        shmdt(subject->channel);
}

/* The last subject takes its place. */
static void end_subject(struct watcher *watcher, struct subject *subject, struct closing closing)
{
    if (subject->channel)
        subject->channel->is_closed = true;
    if (closing.ending == ENDING_STATUS || closing.ending == ENDING_UNKNOWN)
        subject->snapshots.put_off_signal = 0; /* its id may be another's by now */
    drain(watcher, subject);
    if (subject->channel && subject->channel->is_abandoned)
        closing.ending = ENDING_ABANDONED;
    post(watcher, subject, LETTER_CLOSING, &closing, sizeof closing);
    release(subject);
    *subject = watcher->subjects.items[--watcher->subjects.count];
}

/* The array has room for it. */
static void begin_subject(struct watcher *watcher, struct subject subject, struct opening *opening)
{
    subject.serial = ++watcher->last_serial;
    subject.pid = opening->pid;
    subject.status_fd = status_open(opening->pid);
    subject.start_time = channel_clock();
    subject.snapshots.pid = opening->pid;
    subject.snapshots.start_time = subject.start_time;
    subject.snapshots.period = watcher->snapshot_period;
    opening->is_root = opening->is_attached || opening->pid == watcher->root_pid;
    opening->has_agent = subject.channel != NULL;
    opening->status = status_read(subject.status_fd);
    status_identify(opening);
    if (subject.channel) {
        subject.channel->serial = subject.serial;
        subject.channel->wants_last_snapshot = watcher->takes_snapshots && opening->is_root;
    }
    watcher->subjects.items[watcher->subjects.count++] = subject;
    post(watcher, &subject, LETTER_OPENING, opening, sizeof *opening);
}

static void begin_without_agent(struct watcher *watcher, pid_t pid, bool follows_exec)
{
    struct opening opening = {.pid = pid, .follows_exec = follows_exec};
    if (array_reserve(&watcher->subjects, 1))
        begin_subject(watcher, (struct subject){0}, &opening);
}

void watcher_add_root(struct watcher *watcher, pid_t pid)
{
    watcher->root_pid = pid;
    begin_without_agent(watcher, pid, false);
}

static struct subject *find_by_pid(struct watcher *watcher, pid_t pid)
{
    for (size_t i = 0; i < watcher->subjects.count; i++)
        if (watcher->subjects.items[i].pid == pid)
            return &watcher->subjects.items[i];
    return NULL;
}

/* The segment is removed at once, so that it vanishes with the last process that has it. */
static bool make_channel(const struct watcher *watcher, uid_t uid, struct subject *subject)
{
    subject->segment = shmget(IPC_PRIVATE, sizeof *subject->channel, 0600);
    if (subject->segment < 0)
        return false;
    struct channel *channel = shmat(subject->segment, NULL, 0);
    struct shmid_ds status;
    if (uid != geteuid() && shmctl(subject->segment, IPC_STAT, &status) == 0) {
        status.shm_perm.uid = uid; /* a daemon that has given up being root */
        shmctl(subject->segment, IPC_SET, &status);
    }
    shmctl(subject->segment, IPC_RMID, NULL);
    if ((intptr_t)channel == -1)
        return false;

    memcpy(channel->secret, watcher->secret, sizeof channel->secret);
    channel->rate = watcher->rate;
    channel->leaves_ocaml_alone = watcher->leaves_ocaml_alone;
    channel->takes_snapshots = watcher->takes_snapshots;
    subject->channel = channel;
    subject->is_attaching = true;
    return true;
}

int watcher_add(struct watcher *watcher, pid_t pid, uid_t uid, const struct greeting *greeting)
{
    struct subject subject = {0};
    if (!array_reserve(&watcher->subjects, 1) || !make_channel(watcher, uid, &subject))
        return -1;

    /* The scribe must hear of a fork before it hears of the child. */
    for (size_t i = 0; i < watcher->subjects.count; i++)
        if (watcher->subjects.items[i].serial == greeting->parent)
            drain(watcher, &watcher->subjects.items[i]);

    struct opening opening = {.pid = pid, .forked_from = greeting->parent, .fork = greeting->fork};
    struct subject *before = find_by_pid(watcher, pid);
    if (before) {
        opening.follows_exec = !greeting->parent; /* otherwise the id was reused */
        enum ending ending = before->channel ? ENDING_EXEC : ENDING_AGENT_CAME;
        end_subject(watcher, before,
                    (struct closing){greeting->parent ? ENDING_UNKNOWN : ending, 0});
    }
    begin_subject(watcher, subject, &opening);
    return subject.segment;
}

void watcher_note_attached(struct watcher *watcher, int segment)
{
    for (size_t i = 0; i < watcher->subjects.count; i++) {
        struct subject *subject = &watcher->subjects.items[i];
        if (subject->channel && subject->segment == segment)
            subject->is_attaching = false;
    }
}

void watcher_note_exit(struct watcher *watcher, pid_t pid, int status)
{
    struct subject *subject = find_by_pid(watcher, pid);
    if (subject)
        end_subject(watcher, subject, (struct closing){ENDING_STATUS, status});
    if (pid == watcher->root_pid)
        watcher->root_pid = 0;
}

static bool is_detached(const struct subject *subject)
{
    struct shmid_ds status;
    if (!subject->channel || subject->is_attaching)
        return false;
    return shmctl(subject->segment, IPC_STAT, &status) == 0 && status.shm_nattch <= 1;
}

/* ---- Heap snapshots ---- */

/* While one process is paused, the others must not be kept waiting. And the scribe must hear of all
 * the blocks of that one before it gets the heap. */
static void tend(void *context)
{
    struct watcher *watcher = context;
    for (size_t i = 0; i < watcher->subjects.count; i++) {
        struct subject *subject = &watcher->subjects.items[i];
        drain(watcher, subject);
        if (subject->channel)
            subject->channel->heartbeat++;
    }
}

static void post_heap(struct watcher *watcher, const struct subject *subject,
                      struct heap_copy *copy, uint64_t time)
{
    struct letter *letter = new_letter(watcher, subject, LETTER_HEAP, sizeof *copy);
    if (!letter) {
        heap_copy_free(copy);
        return;
    }
    letter->time = time;
    memcpy(letter->content, copy, sizeof *copy);
    scribe_post(watcher->scribe, letter);
}

/* A process that dies meanwhile makes the copy fail, which is not worth a word. Gives whether it
 * was due. */
static bool take_snapshot(struct watcher *watcher, struct subject *subject)
{
    if (!watcher->takes_snapshots || subject->is_attaching ||
        !snapshots_are_due(&subject->snapshots, subject->channel, subject->size))
        return false;
    if (scribe_has_heap(watcher->scribe)) /* one copy at a time is enough memory */
        return true;
    struct process_status before = status_read(subject->status_fd);
    struct capture capture = {.tend = tend, .context = watcher};
    struct heap_copy copy;
    if (!before.has_size || !snapshots_take(&subject->snapshots, subject->channel, &capture, &copy))
        return true;
    copy.status = before;
    if (copy.shared)
        post_heap(watcher, subject, &copy, capture.time);
    else if (status_read(subject->status_fd).has_size && !is_detached(subject))
        post_heap(watcher, subject, &copy, channel_clock());
    return true;
}

bool watcher_attach(struct watcher *watcher, pid_t pid, struct error *err)
{
    int status_fd = status_open(pid);
    struct process_status status = status_read(status_fd);
    if (status_fd >= 0)
        close(status_fd);
    if (status.is_gone)
        return error_set(err, "there is no such process, or it has ended");
    if (!array_reserve(&watcher->subjects, 1))
        return error_memory(err);

    struct subject subject = {.snapshots.pid = pid};
    struct capture capture = {0};
    struct heap_copy copy = {0};
    if (watcher->takes_snapshots) {
        subject.snapshots.is_patient = true;
        snapshots_take(&subject.snapshots, NULL, &capture, &copy);
    }
    if (watcher->takes_snapshots && !copy.shared) {
        snapshots_end(&subject.snapshots, NULL);
        *err = copy.failure;
        return false;
    }
    struct opening opening = {.pid = pid, .is_attached = true, .has_heap_size = copy.shared};
    begin_subject(watcher, subject, &opening);
    copy.status = status;
    if (copy.shared)
        post_heap(watcher, &watcher->subjects.items[watcher->subjects.count - 1], &copy, 0);
    return true;
}

void watcher_request_snapshots(struct watcher *watcher)
{
    for (size_t i = 0; i < watcher->subjects.count; i++)
        watcher->subjects.items[i].snapshots.is_requested = true;
}

bool watcher_catch_up(struct watcher *watcher, uint64_t time)
{
    bool is_done = true;
    for (size_t i = 0; watcher->takes_snapshots && i < watcher->subjects.count; i++) {
        struct snapshot_plan *plan = &watcher->subjects.items[i].snapshots;
        uint64_t gap = plan->period ? plan->period / 2 : 100 * MILLISECOND;
        plan->is_requested |= plan->last_time + gap < time;
        is_done &= !plan->is_requested || plan->has_given_up;
    }
    return is_done;
}

/* ---- Readings ---- */

/* The subject may end, and another take its place. */
static void take_reading(struct watcher *watcher, struct subject *subject)
{
    struct observation seen = {.status = status_read(subject->status_fd)};
    pid_t pid = subject->pid;
    if (seen.status.is_gone) {
        if (pid != watcher->root_pid) /* whose status will come */
            end_subject(watcher, subject, (struct closing){ENDING_UNKNOWN, 0});
        return;
    }
    if (is_detached(subject)) {
        if (!status_read(subject->status_fd).has_size) /* it is on its way out */
            return;
        end_subject(watcher, subject, (struct closing){ENDING_EXEC, 0});
        begin_without_agent(watcher, pid, true);
        return;
    }

    /* An exec gives the process its new memory before it lets go of the channel. */
    bool is_in_exec = subject->channel && !seen.status.shared && seen.status.peak < subject->peak;
    if (!seen.status.has_size || is_in_exec)
        return;
    subject->peak = seen.status.peak;
    subject->size = seen.status.resident - seen.status.files;
    drain(watcher, subject);
    for (size_t i = 0; subject->channel && i < GAUGE_COUNT; i++)
        seen.gauges[i] = atomic_load_explicit(&subject->channel->gauges[i], memory_order_relaxed);
    post(watcher, subject, LETTER_READING, &seen, sizeof seen);
}

static uint64_t period_of(const struct subject *subject, uint64_t now)
{
    uint64_t period = (now - subject->start_time) / READINGS_IN_A_RUN;
    if (period < SHORTEST_PERIOD)
        return SHORTEST_PERIOD;
    return period < LONGEST_PERIOD ? period : LONGEST_PERIOD;
}

int watcher_visit(struct watcher *watcher)
{
    if (scribe_is_behind(watcher->scribe))
        return 1;
    int wait = IDLE_WAIT;
    for (size_t i = watcher->subjects.count; i-- > 0;) {
        struct subject *subject = &watcher->subjects.items[i];
        size_t words = drain(watcher, subject);
        if (words > 0 && wait > BUSY_WAIT)
            wait = BUSY_WAIT;
        if (words > RING_WORDS / 8)
            wait = words > RING_WORDS / 2 ? 0 : wait > 0;
        if (subject->channel && subject->channel->is_abandoned) {
            end_subject(watcher, subject, (struct closing){ENDING_ABANDONED, 0});
            continue;
        }

        if (subject->channel)
            subject->channel->heartbeat++;
        if (take_snapshot(watcher, subject) && wait > 1)
            wait = 1;

        uint64_t now = channel_clock();
        bool is_due = now >= subject->reading_time;
        if (is_due)
            subject->reading_time = now + period_of(subject, now);
        int until_reading = (int)((subject->reading_time - now + MILLISECOND - 1) / MILLISECOND);
        if (until_reading < wait)
            wait = until_reading;
        if (is_due)
            take_reading(watcher, subject);
    }
    return wait;
}

void watcher_leave_all(struct watcher *watcher, enum ending ending)
{
    while (watcher->subjects.count > 0)
        end_subject(watcher, &watcher->subjects.items[0], (struct closing){ending, 0});
}

void watcher_free(struct watcher *watcher)
{
    for (size_t i = 0; i < watcher->subjects.count; i++)
        release(&watcher->subjects.items[i]);
    array_free(&watcher->subjects);
}
