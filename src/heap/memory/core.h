/* Core files of x86-64 Linux, from the kernel or from gcore. */
#ifndef HEAP_MEMORY_CORE_H
#define HEAP_MEMORY_CORE_H

#include "heap/memory/dump.h"
#include "read/input.h"

#define CORE_HEAD_SIZE 18

/* Whether a file that starts with these bytes is a core, of any machine. */
bool core_probe(const uint8_t *head, size_t size);

/* Fills an empty dump. The input is read from front to back, so it may be compressed. */
bool core_read(struct input *input, struct dump *dump, struct error *err);

#endif
