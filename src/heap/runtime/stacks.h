/* The values on stacks, from the innermost frame outwards. Each is false when memory runs out. */
#ifndef HEAP_RUNTIME_STACKS_H
#define HEAP_RUNTIME_STACKS_H

#include "heap/runtime/roots.h"

/* Those of every thread, with the local roots of its C code. */
bool stacks_add_threads(root_list *list, struct ocaml_heap *heap);

/* Those of the fibers that a continuation has suspended, given its first field. */
bool stacks_add_continuation(root_list *list, struct ocaml_heap *heap, uint64_t field);

#endif
