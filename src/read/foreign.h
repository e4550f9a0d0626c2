/* Files that people take for profiles, but that profview does not read: archives, other kinds of
 * compression, and OCaml's runtime events. A text reader would find records inside some of them, so
 * they are told apart before any reader is asked. */
#ifndef READ_FOREIGN_H
#define READ_FOREIGN_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define FOREIGN_HEAD_SIZE 512

/* Fails if the bytes start such a file. The error says what it is, and what to do with it. */
bool foreign_check(const uint8_t *head, size_t size, struct error *err);

#endif
