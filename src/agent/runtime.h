/* OCaml's runtime, as the agent finds it in the program. The executable exports the runtime's
 * symbols even when it is stripped. They are weak here, and so NULL in a program that lacks them.
 */
#ifndef AGENT_RUNTIME_H
#define AGENT_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FROM_RUNTIME extern __attribute__((weak, visibility("default")))

/* All that differs between versions. */
struct runtime {
    const char *name;
    const void *mark; /* a symbol that no older version has */
    bool has_sampler;
    bool has_source;     /* a sample says where its block came from */
    bool has_end_line;   /* and so has a source position */
    bool lends_frames;   /* its table of return addresses can be searched from outside */
    int state_counters;  /* OCaml 4: the word of Caml_state that counts minor collections */
    int heap_statistics; /* OCaml 5: the word of struct gc_stats at which those of the heap start */
};

/* NULL for a program that is not OCaml. */
extern const struct runtime *runtime;

void runtime_find(void);
bool runtime_is_native(void);

/* To be called once the runtime has set itself up. */
void runtime_note_start(void);
bool runtime_has_started(void);

enum function_role {
    FUNCTION_PLAIN,
    /* Under it, the runtime calls malloc and free for itself: for its heap, for the collector's
     * tables, or for the sampler's. */
    FUNCTION_MANAGES_MEMORY,
    FUNCTION_CHANGES_LANGUAGE, /* through it, OCaml code calls C, or C calls OCaml code */
};

/* Of the function that starts at an address. */
enum function_role runtime_role_of(uintptr_t function);

struct ocaml_position {
    const char *function, *file;
    int line, first_column, end_column;
};

/* The positions of an entry of a backtrace, innermost first. There are none without -g. */
size_t runtime_find_positions(uintptr_t entry, struct ocaml_position *positions, size_t limit);

/* From a return address in OCaml code to its entry, and back. Each is 0 if there is none. */
uintptr_t runtime_entry_of_address(uintptr_t address);
uintptr_t runtime_address_of_entry(uintptr_t entry);

static inline void *pointer_at(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
