/* OCaml's heap in a dump: its domains, its threads and where its blocks lie. */
#ifndef HEAP_RUNTIME_HEAP_H
#define HEAP_RUNTIME_HEAP_H

#include "heap/runtime/frame_table.h"

/* A minor heap; a chunk of OCaml 4; or a pool or a large block of OCaml 5. */
struct area {
    uint64_t start, end;
    bool is_young;
};

/* What the threads library keeps for one of the dump's threads. */
struct thread_record {
    const struct thread *thread;
    uint64_t address;
    uint64_t domain; /* OCaml 5 */
};

/* It starts out zeroed, but for the first three fields. */
struct ocaml_heap {
    struct dump *dump;
    const struct program *program;
    const struct frame_table *frames;

    ARRAY(uint64_t) domains; /* their states */
    ARRAY(struct thread_record) thread_records;
    ARRAY(struct area) areas; /* rising */
    int64_t major_bytes;

    uint64_t steps_left;
    size_t lost_stacks; /* whose frames made no sense */
};

/* Free the heap even if this fails. */
bool heap_open(struct ocaml_heap *heap, struct error *err);
void heap_free(struct ocaml_heap *heap);

/* NULL if there is none. */
const struct area *heap_area_at(const struct ocaml_heap *heap, uint64_t address);

/* Every walk along one of the runtime's lists takes a step for each item, and stops when this is
 * false. So a damaged dump can neither loop nor take long. */
static inline bool heap_step(struct ocaml_heap *heap)
{
    if (heap->steps_left == 0)
        return false;
    heap->steps_left--;
    return true;
}

/* A word of a domain's state, by its index in the version's layout. */
#define heap_state(heap, domain, name)                                                             \
    dump_field((heap)->dump, domain, (heap)->program->version->state.name)

#endif
