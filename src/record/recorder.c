#include "record/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/door.h"
#include "record/file_names.h"
#include "record/launch.h"
#include "record/relay.h"

#define GRACE (UINT64_C(2) * 1000000000) /* nanoseconds, for children that outlive the program */

struct recorder {
    struct door door;
    struct relay relay;
    struct watcher watcher;
    struct scribe scribe;
    char directory[PATH_MAX];

    pid_t program; /* until it has been reaped */
    int status;
    uint64_t end_time;
    bool has_children;
    bool is_attached;
    uint64_t deadline; /* for watching an attached process */

    /* What recorder_wait() has told. */
    const char *told_path;
    bool has_told_failure, has_told_end;
};

static void free_recorder(struct recorder *recorder)
{
    scribe_free(&recorder->scribe);
    watcher_free(&recorder->watcher);
    door_close(&recorder->door);
    relay_close(&recorder->relay);
    free(recorder);
}

/* ---- Starting ---- */

static bool start_program(struct recorder *recorder, const struct recorder_options *options,
                          int *status, struct error *err)
{
    struct launch launch = {
        .command = options->command,
        .agent = options->agent,
        .address = recorder->door.address,
        .ignores_file_size_signal = options->ignores_file_size_signal,
    };
    if (!door_open(&recorder->door, err) || !relay_open(&recorder->relay, &launch.blocked, err))
        return false;
    launch.ignores_child_signal = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    /* Orphans become our children. That is how we know of one whose agent has yet to greet. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    recorder->program = launch_program(&launch, status, err);
    if (recorder->program < 0)
        return false;
    watcher_add_root(&recorder->watcher, recorder->program);
    relay_begin(&recorder->relay, recorder->program);
    return true;
}

static bool attach(struct recorder *recorder, const struct recorder_options *options,
                   struct error *err)
{
    sigset_t before;
    if (!relay_open(&recorder->relay, &before, err))
        return false;
    if (!watcher_attach(&recorder->watcher, options->pid, err))
        return error_prefix(err, "process %d", (int)options->pid);
    recorder->is_attached = true;
    recorder->deadline = UINT64_MAX;
    if (options->duration >= 0)
        recorder->deadline = channel_clock() + (uint64_t)(options->duration * 1e9);
    return true;
}

/* None of this may be passed on to the program, so it comes afterwards. */
static void prepare_for_recording(void)
{
    launch_let_go_of_descriptors();
    signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    files.rlim_cur = files.rlim_max; /* each process takes two */
    setrlimit(RLIMIT_NOFILE, &files);
}

static void resume_scribe(struct recorder *recorder)
{
    struct scribe *scribe = &recorder->scribe;
    if (!scribe->is_running && !scribe->has_failed && !scribe_start(scribe, &scribe->failure))
        scribe->has_failed = true;
}

struct recorder *recorder_start(const struct recorder_options *options, int *status,
                                struct error *err)
{
    if (!file_names_check(options->output, err))
        return NULL;
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder) {
        (void)error_memory(err);
        return NULL;
    }
    if (!getcwd(recorder->directory, sizeof recorder->directory))
        memcpy(recorder->directory, "/", sizeof "/");
    recorder->relay = (struct relay){.signals = -1, .witness_socket = -1};
    recorder->watcher = (struct watcher){
        .scribe = &recorder->scribe,
        .rate = options->rate,
        .leaves_ocaml_alone = options->leaves_ocaml_alone,
        .secret = door_secret(&recorder->door),
        .takes_snapshots = options->takes_snapshots,
        .snapshot_period = (uint64_t)(options->snapshot_period * 1e9),
    };
    scribe_init(&recorder->scribe, options->output, recorder->directory, options->rate);
    recorder->door.socket = -1;
    if (!(options->pid ? attach(recorder, options, err)
                       : start_program(recorder, options, status, err))) {
        free_recorder(recorder);
        return NULL;
    }
    prepare_for_recording();
    return recorder;
}

/* ---- Recording ---- */

static void reap(struct recorder *recorder)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (WIFSTOPPED(status)) /* for a heap snapshot that was given up */
            continue;
        watcher_note_exit(&recorder->watcher, pid, status);
        if (pid == recorder->relay.witness)
            recorder->relay.witness = 0;
        if (pid != recorder->program)
            continue;
        recorder->program = 0;
        recorder->status = status;
        recorder->end_time = channel_clock();
        relay_end(&recorder->relay);
    }
    recorder->has_children = pid == 0 || errno != ECHILD;
}

static void take_step(struct recorder *recorder)
{
    resume_scribe(recorder);
    int wait = watcher_visit(&recorder->watcher);
    struct pollfd polls[1 + DOOR_POLL_LIMIT] = {{recorder->relay.signals, POLLIN, 0}};
    size_t count = 1 + door_list_polls(&recorder->door, polls + 1);
    if (poll(polls, count, wait) > 0 || recorder->door.caller_count > 0) {
        door_answer(&recorder->door, &recorder->watcher);
        relay_pass_on(&recorder->relay);
        reap(recorder);
    }
    if (recorder->relay.was_asked_for_snapshot)
        watcher_request_snapshots(&recorder->watcher);
    recorder->relay.was_asked_for_snapshot = false;
    bool is_told = recorder->relay.was_interrupted || recorder->relay.was_told_to_end;
    bool is_late = recorder->is_attached && channel_clock() >= recorder->deadline;
    if (recorder->is_attached &&
        (is_told || (is_late && watcher_catch_up(&recorder->watcher, recorder->deadline))))
        watcher_leave_all(&recorder->watcher, ENDING_DETACHED);
    if (scribe_has_failed(&recorder->scribe)) {
        door_close(&recorder->door);
        watcher_leave_all(&recorder->watcher, ENDING_LEFT);
    }
}

static bool is_over(struct recorder *recorder)
{
    if (recorder->is_attached)
        return recorder->watcher.subjects.count == 0;
    if (recorder->program)
        return false;
    if (scribe_has_failed(&recorder->scribe))
        return true;
    if (!recorder->has_children && recorder->watcher.subjects.count == 0)
        return true;
    return channel_clock() - recorder->end_time > GRACE;
}

enum recorder_event recorder_wait(struct recorder *recorder)
{
    struct relay *relay = &recorder->relay;
    for (;;) {
        bool is_ending = !recorder->has_told_end && is_over(recorder);
        if (is_ending)
            scribe_stop(&recorder->scribe);

        const char *path = scribe_root_path(&recorder->scribe);
        if (path != recorder->told_path) {
            recorder->told_path = path;
            return RECORDER_NEW_FILE;
        }
        if (!recorder->has_told_failure && scribe_has_failed(&recorder->scribe)) {
            recorder->has_told_failure = true;
            return RECORDER_FAILED;
        }
        if (is_ending) {
            recorder->has_told_end = true;
            if (!recorder->is_attached)
                relay->was_interrupted = false; /* that Ctrl-C was for the program */
            return RECORDER_ENDED;
        }
        if (recorder->has_told_end && (relay->was_interrupted || relay->was_told_to_end))
            return RECORDER_TOLD_TO_END;
        take_step(recorder);
    }
}

const char *recorder_root_path(struct recorder *recorder)
{
    return scribe_root_path(&recorder->scribe);
}

const char *recorder_failure(const struct recorder *recorder)
{
    return recorder->scribe.failure.message;
}

int recorder_status(const struct recorder *recorder)
{
    return recorder->status;
}

const struct shelf *recorder_settle(struct recorder *recorder)
{
    scribe_stop(&recorder->scribe);
    return &recorder->scribe.shelf;
}

/* ---- Ending ---- */

static void record_in_background(struct recorder *recorder)
{
    setsid();
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nothing >= 0) {
        dup2(nothing, STDERR_FILENO);
        close(nothing);
    }

    /* A daemon may fork and exit once more, and its child takes a moment to greet. */
    recorder->relay.was_told_to_end = false;
    uint64_t last_seen = channel_clock();
    while (!recorder->relay.was_told_to_end && channel_clock() - last_seen < GRACE) {
        take_step(recorder);
        if (recorder->watcher.subjects.count > 0)
            last_seen = channel_clock();
    }
}

void recorder_finish(struct recorder *recorder)
{
    scribe_stop(&recorder->scribe);
    pid_t copy = recorder->watcher.subjects.count > 0 ? fork() : -1;
    if (copy == 0)
        record_in_background(recorder);
    if (copy <= 0) {
        resume_scribe(recorder);
        watcher_leave_all(&recorder->watcher, ENDING_LEFT);
    }
    free_recorder(recorder);
}
