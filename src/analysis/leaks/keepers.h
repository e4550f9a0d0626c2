/* What a recording's heap snapshots say about the blocks of a set of stacks: which roots hold them,
 * or that nothing does. */
#ifndef ANALYSIS_LEAKS_KEEPERS_H
#define ANALYSIS_LEAKS_KEEPERS_H

#include "analysis/leaks/blame.h"

/* Settles each line whose growth a snapshot shows to be garbage, and adds that up in the leaks. */
bool keepers_acquit_garbage(struct blame_list *blame, const struct plan *plan, struct leaks *leaks,
                            struct error *err);

/* Gives a suspect its holders, if the profile has heap snapshots. */
bool keepers_find(const struct history *history, struct stack_set set, struct suspect *suspect,
                  struct error *err);

#endif
