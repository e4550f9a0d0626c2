/* The words for each step of a holder path. */
#ifndef HEAP_NAMES_LABELS_H
#define HEAP_NAMES_LABELS_H

#include "heap/graph/paths.h"
#include "heap/holdings.h"
#include "heap/names/glossary.h"
#include "heap/runtime/roots.h"

/* Set the first five fields, and leave the rest zero. */
struct labeller {
    struct graph *graph;
    const root_list *roots;
    const struct owners *owners;
    struct glossary *glossary;
    struct names *names; /* which get the words */

    ARRAY(struct named_node) named;
    struct map by_node; /* an index into those */
};

/* Finds the names of the top-level values. `totals` has each step's bytes with all below it. */
bool labeller_prepare(struct labeller *labeller, const path_step_list *steps, const int64_t *totals,
                      struct error *err);

/* Sets the holder's name, file and line. */
bool labeller_name(struct labeller *labeller, const struct path_step *step, struct holder *holder,
                   struct error *err);
void labeller_free(struct labeller *labeller);

#endif
