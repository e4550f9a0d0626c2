/* The memory of a running process. */
#ifndef HEAP_MEMORY_MAPPINGS_H
#define HEAP_MEMORY_MAPPINGS_H

#include "heap/memory/dump.h"

struct mapping {
    uint64_t start, end;
    bool is_of_file;
};

/* Those that may have OCaml's data: its private memory, and the data of its code's files. */
typedef ARRAY(struct mapping) mapping_list;

/* Lists them anew for the dump's live process, and gives the dump its files. */
bool mappings_list(mapping_list *list, struct dump *dump, struct error *err);

/* Gives the dump a region for the pages of those that were ever touched, without copying them. */
bool mappings_plan_copy(const mapping_list *list, struct dump *dump, struct error *err);

/* Fills the dump's words from one place up to another, on all cores. */
bool mappings_copy(struct dump *dump, size_t first, size_t end, struct error *err);

#endif
