/* Small files in /proc and /sys. */
#ifndef HEAP_MEMORY_PROC_H
#define HEAP_MEMORY_PROC_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct proc_text {
    char text[4096]; /* empty if the file cannot be read */
};

void proc_read(struct proc_text *out, const char *path_format, ...) PRINTF_LIKE(2, 3);

/* The number after a label such as "VmRSS:", or 0. */
int64_t proc_number(const struct proc_text *text, const char *label);

/* How many bytes this process can take before the system, or its container, runs out. */
int64_t proc_free_memory(void);

/* Says why a process cannot be read, from errno, and what to change. It is false. */
bool proc_refusal(pid_t pid, struct error *err);

#endif
