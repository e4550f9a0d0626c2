/* From a dump to what holds its memory. The steps are:
 *
 *     runtime/heap.c        finds the domains, the threads and the areas of the heap
 *     runtime/roots.c       lists the roots (stacks.c, with frame_table.c)
 *     graph/search.c        finds all that they reach
 *     graph/dominators.c    finds what each block alone keeps alive
 *     graph/owners.c        finds the roots that share the rest
 *     graph/paths.c         folds that tree into a few steps (shapes.c)
 *     names/labels.c        names the steps (glossary.c, functions.c)
 */
#ifndef HEAP_SNAPSHOT_H
#define HEAP_SNAPSHOT_H

#include "heap/holdings.h"
#include "heap/names/glossary.h"
#include "heap/runtime/collector.h"

/* What is kept from one snapshot of a process to the next. It is empty when zeroed. */
struct inspector {
    struct program program;
    struct collector_signs signs;
    struct frame_table frames;
    struct glossary glossary;
};

/* Opens the dump's files, and fails if the program's heap cannot be read. */
bool inspector_prepare(struct inspector *inspector, const struct dump *dump,
                       const struct file_places *places, struct error *err);
void inspector_free(struct inspector *inspector);

/* Fills empty holdings, which must be freed even if this fails. The dump is used up. The samples
 * are listed only if `native_samples` is given, whose keys are the addresses of sampled mallocs. */
bool snapshot_analyse(struct inspector *inspector, struct dump *dump,
                      const struct map *native_samples, struct holdings *holdings,
                      struct error *err);

#endif
