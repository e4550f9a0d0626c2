/* Estimates what a loop line hides.
 *
 * MAME hides an instruction whose address is twice among the last 64 that it printed, and reports
 * only how many it hid. So the addresses that may have run are known, but not their order. */
#ifndef READ_MAME_LOOPS_H
#define READ_MAME_LOOPS_H

#include "read/mame/stacks.h"

#define WINDOW_SIZE 64

/* The instructions that were printed last. A zeroed window is empty. */
struct loop_window {
    struct step steps[WINDOW_SIZE];
    uint64_t printed;
};

void mame_window_add(struct loop_window *window, const struct step *steps, size_t count);

/* Gives the stacks steps whose weights and cycles add up to those of the loop line. `next` is the
 * instruction after it; it may be NULL unless the window is empty. */
bool mame_expand_loop(const struct loop_window *window, const struct step *loop,
                      const struct step *next, struct sites *sites, struct stacks *stacks,
                      struct error *err);

#endif
