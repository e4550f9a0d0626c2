/* From the stacks that leak to the ranked suspects. */
#ifndef ANALYSIS_LEAKS_SUSPECTS_H
#define ANALYSIS_LEAKS_SUSPECTS_H

#include "analysis/leaks/blame.h"

/* Sets the suspects, as many as the plan's limit lets through, and `explained_bytes`. */
bool suspects_list(const struct plan *plan, const struct blame_list *blame, struct leaks *leaks,
                   struct error *err);

#endif
