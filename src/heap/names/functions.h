/* The name of the OCaml function around an address. */
#ifndef HEAP_NAMES_FUNCTIONS_H
#define HEAP_NAMES_FUNCTIONS_H

#include "heap/runtime/heap.h"

/* Appends it, or nothing if it is not known. An anonymous function goes by the one in which it was
 * written. The place's line is the first at which it calls or allocates, and is 0 if that is not
 * known. */
void functions_name(struct buffer *name, struct source_place *place, const struct ocaml_heap *heap,
                    uint64_t address);

#endif
