/* The OCaml code that a process has loaded: its files, its modules and its runtime. One program
 * serves all the snapshots of a process. Addresses are those of the process. */
#ifndef HEAP_RUNTIME_PROGRAM_H
#define HEAP_RUNTIME_PROGRAM_H

#include "base/buffer.h"
#include "heap/runtime/versions.h"

struct loaded_file {
    struct binary binary;
    char *path;
    uint64_t bias; /* what is added to the file's addresses */
};

/* A compilation unit. */
struct unit {
    const struct loaded_file *file;
    char *name;                 /* "Shop_store__Events" */
    uint64_t roots;             /* the list of its blocks that hold top-level values */
    uint64_t block;             /* the one of them that is the module itself; or 0 */
    uint64_t entry, entry_size; /* the code that computes those values */
};

struct span_of_code {
    uint64_t start, end;
};

/* It is empty when zeroed. */
struct program {
    const struct runtime_version *version;
    const struct loaded_file *runtime; /* the file that has it */
    char *executable;                  /* its path */
    ARRAY(struct loaded_file *) files;
    ARRAY(struct unit) units; /* in the order of linking */
    struct map seen_files;
    struct buffer lost_plugin; /* why one cannot be read; or empty */
};

/* Where the files of a dump are looked for. */
struct file_places {
    const char *root;              /* put before the paths that the dump gives */
    const char *const *candidates; /* tried before those; the first is meant as the executable */
    size_t candidate_count;
};

/* Takes in the dump's files that are new. It fails unless the program has a supported runtime, and
 * `version` then says whether it has any. */
bool program_update(struct program *program, const struct dump *dump,
                    const struct file_places *places, struct error *err);

/* Whether the process has gone on to execute another program since the last update. */
bool program_is_replaced(const struct program *program, const struct dump *dump);
void program_free(struct program *program);

/* A symbol of the runtime. Each is 0, or empty, if there is none. */
uint64_t program_address(const struct program *program, const char *name);
struct span_of_code program_span(const struct program *program, const char *name);

/* NULL if the address is in no file of OCaml code. */
const struct loaded_file *program_file_at(const struct program *program, uint64_t address);

/* The symbol of the function around an address, or NULL. `span` may be NULL. */
const char *program_function_at(const struct program *program, uint64_t address,
                                struct span_of_code *span);

/* Whether ocamlopt compiled the code at an address. */
bool program_is_ocaml_code(const struct program *program, uint64_t address);

/* Reads code or constants from their file, and gives how many of the bytes there were. */
size_t program_read(const struct program *program, uint64_t address, void *out, size_t size);

static inline bool span_has(struct span_of_code span, uint64_t address)
{
    return span.start <= address && address < span.end;
}

#endif
