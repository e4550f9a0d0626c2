/* The versions of OCaml's runtime, as they look from outside the process. */
#ifndef HEAP_RUNTIME_VERSIONS_H
#define HEAP_RUNTIME_VERSIONS_H

#include "heap/memory/binary.h"

/* The words of a domain's state, by their index. 0 stands for one that the version lacks. */
struct state_layout {
    uint8_t young_start, young_end;
    uint8_t saved_registers, local_roots;
    /* OCaml 4 */
    uint8_t in_minor_collection;
    uint8_t top_of_stack; /* the bottom, the return address and the saved registers follow */
    /* OCaml 5 */
    uint8_t fiber, c_stack, finalisers, shared_heap, sampler;
};

struct runtime_version {
    const char *name;
    const char *mark;    /* a symbol that no older version has */
    const char *refusal; /* why its heap cannot be read; or NULL */
    bool has_domains;
    bool packs_lines;         /* its debug information has two forms */
    bool flattens_includes;   /* what `include struct ... end` defines gets fields of its own */
    uint8_t chunk_head_words; /* OCaml 4: before each chunk of the heap */
    struct state_layout state;
};

/* NULL if the file does not have OCaml's runtime. */
const struct runtime_version *versions_find(const struct binary *binary);

#endif
