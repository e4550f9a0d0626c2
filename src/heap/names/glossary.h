/* The definitions of each unit's top-level values, from the best source that can be trusted:
 *
 *     1. the .cmt, which has them all, unless it is of another build
 *     2. the executable's debug information, which has those that a call or an allocation made
 *     3. the .cmi, which has the exported ones, and whose digest proves it right
 *
 * One glossary serves all the snapshots of a process. */
#ifndef HEAP_NAMES_GLOSSARY_H
#define HEAP_NAMES_GLOSSARY_H

#include "heap/names/build_files.h"
#include "heap/names/digests.h"
#include "heap/runtime/heap.h"

struct glossary_entry {
    definition_list definitions; /* a later one is better than an earlier one */
    bool is_read, has_searched_libraries;
};

/* It is empty when zeroed, but for the folders. */
struct glossary {
    const char *const *folders; /* in which the project may be, beside the executable's */
    size_t folder_count;

    struct names names;
    ARRAY(struct glossary_entry) entries; /* for each unit */
    struct digests digests;
    struct build_files project, libraries;
    bool has_project, has_libraries;
};

/* They last until the next call for that unit, and are NULL on failure. Reading a library's files
 * takes a while, so that is done only if the unit `matters`. */
const definition_list *glossary_look_up(struct glossary *glossary, const struct ocaml_heap *heap,
                                        uint32_t unit, bool matters, struct error *err);
void glossary_free(struct glossary *glossary);

#endif
