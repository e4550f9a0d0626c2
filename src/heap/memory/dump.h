/* A process at one moment: its memory, its threads and the files that it has mapped. capture.h
 * makes one from a running process, and core.h from a core file.
 *
 * Every address in here belongs to the other process, and nothing that is read from it can be
 * trusted. The memory is one array of words, in which the regions lie side by side. A word's index
 * in that array is its place. Place 0 is never used, and stands for none. */
#ifndef HEAP_MEMORY_DUMP_H
#define HEAP_MEMORY_DUMP_H

#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

#define WORD ((uint64_t)8)
#define DUMP_SIZE_LIMIT (WORD * UINT32_MAX) /* so that a place has 32 bits */
#define DUMP_SLACK 4096                     /* bytes after the last word, which may be read too */

/* Both ends are multiples of a word. */
struct region {
    uint64_t start, end;
    uint32_t place; /* of its first word */
};

/* As x86-64 numbers them. */
enum {
    REGISTER_AX,
    REGISTER_CX,
    REGISTER_DX,
    REGISTER_BX,
    REGISTER_SP,
    REGISTER_BP,
    REGISTER_SI,
    REGISTER_DI,
    REGISTER_R15 = 15,
    REGISTER_COUNT,
};

struct thread {
    pid_t id;
    uint64_t registers[REGISTER_COUNT];
    uint64_t pc;
    uint64_t control_block; /* the C library's; the thread's own variables lie below it */
    bool is_in_system_call;
};

/* A file whose start is mapped at this address. */
struct mapped_file {
    uint64_t start;
    char *path;
    bool is_executable; /* it is the program, and not one of its libraries */
};

/* It is empty when zeroed. */
struct dump {
    uint64_t *words;
    size_t size, capacity;        /* in bytes */
    ARRAY(struct region) regions; /* rising */
    ARRAY(struct thread) threads;
    ARRAY(struct mapped_file) files;
    pid_t live_pid; /* until the memory is copied, reads go to this process; otherwise 0 */
};

/* Makes room for so many bytes in all. The words may move. */
bool dump_reserve(struct dump *dump, uint64_t size, struct error *err);

/* Adds a region above all others, or extends the last, and leaves it to the caller to fill. There
 * must be room. Gives where its bytes go, or NULL when memory runs out. */
void *dump_add_region(struct dump *dump, uint64_t start, uint64_t size);

bool dump_add_file(struct dump *dump, uint64_t start, const char *path, bool is_executable,
                   struct error *err);

/* From the 27 words of Linux's user_regs_struct, which a core has too. */
#define THREAD_STATE_WORDS 27
struct thread thread_from_state(pid_t id, const uint64_t state[THREAD_STATE_WORDS]);

/* The one of some rising regions that has an address, or NULL. */
const struct region *regions_find(const struct region *regions, size_t count, uint64_t address);

/* False unless all the bytes are there. */
bool dump_read(const struct dump *dump, uint64_t address, void *out, size_t size);

/* 0 if it is not there. */
uint64_t dump_word(const struct dump *dump, uint64_t address);

/* The same for the word with this index in a structure. */
static inline uint64_t dump_field(const struct dump *dump, uint64_t address, uint64_t index)
{
    return dump_word(dump, address + WORD * index);
}

/* The thread whose stack has an address: the one that has gone least far below it. Or NULL. */
const struct thread *dump_thread_below(const struct dump *dump, uint64_t address);

/* The room stays. */
void dump_forget_memory(struct dump *dump);
void dump_forget_files(struct dump *dump);
void dump_free(struct dump *dump);

#endif
