/* A profile of one moment, from a core or from a running process. Each is NULL on failure. */
#ifndef HEAP_MOMENT_H
#define HEAP_MOMENT_H

#include "model/profile.h"
#include "read/input.h"

struct moment_options {
    const char *const *executables; /* of a core: the program, and then any plugins */
    size_t executable_count;
    const char *const *folders; /* in which the program may have been built */
    size_t folder_count;
};

struct profile *moment_read_core(struct input *input, const struct moment_options *options,
                                 struct error *err);
struct profile *moment_read_process(pid_t pid, const struct moment_options *options,
                                    struct error *err);

#endif
