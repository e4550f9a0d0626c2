/* The values that the collector starts from. */
#ifndef HEAP_RUNTIME_ROOTS_H
#define HEAP_RUNTIME_ROOTS_H

#include "heap/runtime/heap.h"

/* In the order in which they are listed, and in which they claim blocks. */
enum root_kind {
    ROOT_TOP_LEVEL,
    ROOT_OF_C,
    ROOT_FINALISER,
    ROOT_OF_SAMPLER, /* what the program's own use of Gc.Memprof keeps */
    ROOT_ON_STACK,
    /* A word in a register, or in the frame of a function that is between two calls. The compiler
     * does not say which of those are values, so this may be anything. */
    ROOT_GUESSED,
};

struct root {
    uint64_t value;
    /* Of a top-level value, its own address. On a stack, one in the code of its function, or 0. */
    uint64_t origin;
    uint32_t unit; /* of a top-level value */
    enum root_kind kind;
};

typedef ARRAY(struct root) root_list;

/* A block that Gc.Memprof follows, and the integer that it keeps for that. */
struct tracked_block {
    uint64_t value;
    uint64_t id;
};

/* It is empty when zeroed. */
struct roots {
    root_list list;
    ARRAY(struct tracked_block) tracked;
};

/* Free them even if this fails. */
bool roots_find(struct roots *roots, struct ocaml_heap *heap, struct error *err);
void roots_free(struct roots *roots);

/* Adds one unless it cannot be a pointer. False when memory runs out. */
bool roots_add(root_list *list, enum root_kind kind, uint64_t value, uint64_t origin);

#endif
