/* Passes on to the program the signals that were meant for it.
 *
 * Whoever started `profview record` takes it for the program, and sends its signals there. But one
 * that goes to the whole process group, as Ctrl-C does, reaches the program by itself and must not
 * come twice. Linux does not tell the two apart. So a witness, a child that does nothing, stays in
 * the group: a signal that it got too went to the group. */
#ifndef RECORD_RELAY_H
#define RECORD_RELAY_H

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"

struct relay {
    int signals; /* a descriptor that is readable when one has come, or when a child has ended */
    pid_t program, witness;
    int witness_socket;
    /* Whether SIGINT, SIGTERM or SIGHUP has come: from the keyboard, or from anywhere else. */
    bool was_interrupted, was_told_to_end;
    bool was_asked_for_snapshot; /* by SIGURG, which is profview's own */
};

/* Blocks the signals, and gives the mask from before. The process must have one thread. Close the
 * relay even if this fails. */
bool relay_open(struct relay *relay, sigset_t *before, struct error *err);

/* These two are for when the program has started, and for when it has been reaped. */
void relay_begin(struct relay *relay, pid_t program);
void relay_end(struct relay *relay);

/* Deals with the signals that have come, without waiting. */
void relay_pass_on(struct relay *relay);

/* The signals stay blocked, so that a late one cannot change the status that profview ends with. */
void relay_close(struct relay *relay);

#endif
