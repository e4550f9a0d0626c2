/* Follows the calls, returns and interrupts of a trace, and counts each step for its stack. */
#ifndef READ_MAME_STACKS_H
#define READ_MAME_STACKS_H

#include "read/mame/sites.h"

struct stacks;

/* The sites and the profile must outlive it. NULL on failure. */
struct stacks *mame_stacks_new(const struct cpu *cpu, bool has_cycles, struct sites *sites,
                               struct profile *profile, struct error *err);

/* Takes the next instructions. */
bool mame_stacks_run(struct stacks *stacks, const struct step *steps, size_t count,
                     struct error *err);

/* Takes one that counts `weight` times; its cycles are those of all of them. */
bool mame_stacks_step(struct stacks *stacks, const struct step *step, uint64_t weight,
                      struct error *err);

/* When the last step was a return: whether the stack says that it goes to this address. */
bool mame_stacks_returns_to(const struct stacks *stacks, uint64_t address);

/* Gives the profile its frames, tree, ticks, metrics and spans. */
bool mame_stacks_finish(struct stacks *stacks, struct address_shape shape, struct error *err);

void mame_stacks_free(struct stacks *stacks);

#endif
