/* Watches the recorded processes: empties their channels, reads their sizes, and notices their
 * ends. All that it learns goes to the scribe as letters. */
#ifndef RECORD_WATCHER_H
#define RECORD_WATCHER_H

#include "record/scribe.h"

/* It starts out zeroed, but for the first six fields. */
struct watcher {
    struct scribe *scribe;
    double rate;
    bool leaves_ocaml_alone;
    const char *secret;
    bool takes_snapshots;
    uint64_t snapshot_period; /* in nanoseconds; 0 leaves it to snapshots.c */

    pid_t root_pid; /* until it has been reaped */
    uint64_t last_serial;
    ARRAY(struct subject) subjects;
};

/* Starts on the process that the recorder has started, whose agent may never be heard from. */
void watcher_add_root(struct watcher *watcher, pid_t pid);

/* Starts on a process that is running already, with a snapshot of its heap. */
bool watcher_attach(struct watcher *watcher, pid_t pid, struct error *err);

/* Has a snapshot taken of every OCaml process. */
void watcher_request_snapshots(struct watcher *watcher);

/* Has one taken of each whose last was long before this time. True once there is none left. */
bool watcher_catch_up(struct watcher *watcher, uint64_t time);

/* Starts on a process that has greeted, and gives the id of its channel; or -1. */
int watcher_add(struct watcher *watcher, pid_t pid, uid_t uid, const struct greeting *greeting);

/* For when the process has attached that channel, or never will. */
void watcher_note_attached(struct watcher *watcher, int segment);

/* For a process that the recorder has reaped. */
void watcher_note_exit(struct watcher *watcher, pid_t pid, int status);

/* Does what is due, and gives the milliseconds until it should be called again. */
int watcher_visit(struct watcher *watcher);

/* Ends every recording, and tells the agents to rest. */
void watcher_leave_all(struct watcher *watcher, enum ending ending);

/* Tells nobody, so that a forked copy of the watcher can go on. */
void watcher_free(struct watcher *watcher);

#endif
