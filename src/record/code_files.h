/* The executables and shared libraries whose code has been met in a stack. */
#ifndef RECORD_CODE_FILES_H
#define RECORD_CODE_FILES_H

#include <sys/types.h>

#include "record/message.h"
#include "symbols/image.h"

struct code_file {
    char *path;
    uint64_t id_hash;   /* of its build ID */
    struct image image; /* empty if it could not be read */
    char *trouble;      /* why not; or NULL */
};

/* It starts out zeroed. */
struct code_files {
    ARRAY(struct code_file) list;
};

/* Reads a file unless it has been read. `other_path` is tried if `path` no longer leads to the file
 * with that build ID, and may be NULL. The result lasts until the next call. NULL when memory runs
 * out. */
const struct code_file *code_files_get(struct code_files *files, const char *path,
                                       const char *other_path, struct message_text build_id);
void code_files_free(struct code_files *files);

#endif
