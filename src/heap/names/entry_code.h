/* Names for top-level values from the executable alone, if it was built with -g. */
#ifndef HEAP_NAMES_ENTRY_CODE_H
#define HEAP_NAMES_ENTRY_CODE_H

#include "heap/names/definitions.h"
#include "heap/runtime/heap.h"

/* Adds a definition for each address whose value can be traced. */
bool entry_code_read(definition_list *list, const struct unit *unit, const struct ocaml_heap *heap,
                     struct names *names, struct error *err);

#endif
