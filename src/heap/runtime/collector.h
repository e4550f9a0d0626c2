/* Whether the collector is moving blocks. A heap cannot be read then: some of its pointers lead to
 * the old places, and some to the new. Marking and sweeping move nothing, and do no harm. */
#ifndef HEAP_RUNTIME_COLLECTOR_H
#define HEAP_RUNTIME_COLLECTOR_H

#include "heap/runtime/program.h"

/* Where to look. */
struct collector_signs {
    const struct program *program;
    uint64_t flag; /* a word that is not 0 in a minor collection, or while the world is stopped */
    struct span_of_code compactor; /* of OCaml 4, which has no flag for that */
    struct span_of_code glue;      /* between OCaml and C, and between fibers */
};

bool collector_find_signs(struct collector_signs *signs, const struct program *program,
                          const struct dump *dump, struct error *err);

/* The dump needs its threads, and may still be reading from the process. */
bool collector_is_moving(const struct collector_signs *signs, const struct dump *dump);

/* Whether a thread is between two stacks. Its frames can then be read, but only as a guess. */
bool collector_is_switching(const struct collector_signs *signs, const struct dump *dump);

#endif
