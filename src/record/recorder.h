/* Runs a program and records it, with its children, or watches one that is running.
 * docs/recording.md says what the user gets.
 *
 *     program + agent -> channel -> watcher -> letters -> scribe -> transcript -> file
 *
 * The agent (src/agent/) samples inside the program. The watcher, on the caller's thread, only
 * empties the channels and reads sizes. The scribe's thread names the frames and writes the files.
 */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "record/shelf.h"

struct recorder_options {
    pid_t pid;            /* of a running process to watch, in place of the command; or 0 */
    double duration;      /* for which to watch it, in seconds; negative for no limit */
    char *const *command; /* ends in NULL */
    const char *agent;    /* the library's absolute path */
    const char *output;   /* or NULL */
    double rate;
    bool leaves_ocaml_alone;
    bool takes_snapshots;
    double snapshot_period;        /* in seconds; or 0 */
    bool ignores_file_size_signal; /* as profview was started */
};

struct recorder;

/* The process must have one thread. It gives up its standard input and output, and most signals are
 * blocked from here on. On failure `*status` is what to exit with, or else stays as it was. */
struct recorder *recorder_start(const struct recorder_options *options, int *status,
                                struct error *err);

enum recorder_event {
    RECORDER_NEW_FILE,    /* the root process has one; see recorder_root_path() */
    RECORDER_FAILED,      /* see recorder_failure(); the program goes on without being recorded */
    RECORDER_ENDED,       /* the program has, and its children have had a moment to end too */
    RECORDER_TOLD_TO_END, /* comes only after that */
};

/* Records until something happens. */
enum recorder_event recorder_wait(struct recorder *recorder);

const char *recorder_root_path(struct recorder *recorder);
const char *recorder_failure(const struct recorder *recorder);

/* These are for after RECORDER_ENDED. The status is as waitpid() gives it. */
int recorder_status(const struct recorder *recorder);

/* Writes out all that is recorded, and gives the shelf, which lasts until the next call. */
const struct shelf *recorder_settle(struct recorder *recorder);

/* Frees the recorder. If processes are still running, such as a daemon, a copy of profview goes on
 * recording them in the background. In that copy this returns only once they have ended. No thread
 * of the caller's may be running. */
void recorder_finish(struct recorder *recorder);

#endif
