/* Starts the program, with the agent preloaded and all else as profview was given it. */
#ifndef RECORD_LAUNCH_H
#define RECORD_LAUNCH_H

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"

struct launch {
    char *const *command; /* ends in NULL */
    const char *agent;    /* the library's absolute path */
    const char *address;  /* for CHANNEL_VARIABLE */
    /* As they were before profview changed them. */
    sigset_t blocked;
    bool ignores_file_size_signal, ignores_child_signal;
};

/* Returns the program's process id once it has been executed. On failure it is -1, and `*status` is
 * what a shell would exit with. */
pid_t launch_program(const struct launch *launch, int *status, struct error *err);

/* Closes profview's copies of the descriptors that the program inherited, but for standard error.
 * Otherwise the reader of a pipe would not see the program close it. */
void launch_let_go_of_descriptors(void);

#endif
