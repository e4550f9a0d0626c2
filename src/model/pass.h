/* A pass over a metric's changes, in order of tick and a batch at a time. This is how every answer
 * reads them, whether they are a series in memory or are derived from a trace's log. */
#ifndef MODEL_PASS_H
#define MODEL_PASS_H

#include "model/instants.h"
#include "model/window.h"

/* Runs on any core, for batches in any order. It may rewrite the changes, and drop some by moving
 * the others up. Returns how many are left. */
typedef size_t change_sifter(const void *context, struct change *changes, size_t count);

/* Runs for one batch at a time, in order, though not always on the caller's thread. */
typedef bool change_visitor(void *context, const struct change *changes, size_t count,
                            struct error *err);

struct pass {
    struct profile *profile;
    const struct metric *metric;
    const struct block_filter *filter; /* one that is in use needs a metric of blocks */
    int64_t after, last; /* the changes after the one tick, up to and including the other */
    /* If given, each block that lives in it makes one change. The two ticks are then the last ones
     * at or before its start and its end. */
    struct window window;

    /* Unless every change is wanted, a stack's changes may be merged or may cancel, which saves
     * reading most of a log. Sums are then right only at `last` and at the borders. */
    bool wants_every_change;
    const instant_list *borders; /* or NULL */

    change_sifter *sift; /* or NULL */
    const void *sift_context;
};

/* No sum of the changes overflows, with or without the metric's scale. A whole-run metric gives all
 * its changes, and their ticks mean nothing. */
bool pass_run(const struct pass *pass, change_visitor *visit, void *context, struct error *err);

/* At most how many changes the pass has. A series in memory must have been loaded. */
size_t pass_size(const struct pass *pass);

/* The sum of the changes. */
bool pass_add_up(const struct pass *pass, int64_t *sum, struct error *err);

/* The first tick from `first` to the pass's last at which the sum of the changes is highest. The
 * pass's `after` and its borders play no part. */
bool pass_find_peak(const struct pass *pass, int64_t first, int64_t *peak, struct error *err);

#endif
