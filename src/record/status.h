/* What Linux says about a process, in /proc. */
#ifndef RECORD_STATUS_H
#define RECORD_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct process_status {
    pid_t parent_pid;
    bool is_gone; /* it has exited, and so have all its threads */
    bool has_size;
    int64_t resident, peak, files, shared; /* in bytes; the last two are parts of the first */
};

struct opening;

/* A descriptor for status_read(), which stays with the process even if its id is reused; or -1. */
int status_open(pid_t pid);
struct process_status status_read(int fd);

/* From the text of a status file. */
struct process_status status_parse(const char *text, size_t size);

/* Fills in the name, the executable and the command of the opening's process, as far as they can be
 * read. */
void status_identify(struct opening *opening);

#endif
