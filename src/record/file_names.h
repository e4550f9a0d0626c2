/* Where recordings go. With `-o out/run.profview`, or without it:
 *
 *     the program that was started   out/run.profview           app.4100.profview
 *     any other                      out/run.sh.4101.profview   sh.4101.profview
 *
 * Only a file that the user named is ever replaced. Another name that is taken gets a number. */
#ifndef RECORD_FILE_NAMES_H
#define RECORD_FILE_NAMES_H

#include <sys/types.h>

#include "base/buffer.h"

/* Fails if the first file could not be made. `output` is NULL for the default. */
bool file_names_check(const char *output, struct error *err);

/* Each makes a file and appends its path, even on failure, which gives -1. */
int file_names_create_first(const char *output, struct buffer *path, struct error *err);
int file_names_create(const char *output, const char *program, pid_t pid, struct buffer *path,
                      struct error *err);

#endif
