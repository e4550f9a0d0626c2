/* Growth in batches: steps of like size, with pauses between them. */
#include "analysis/leaks/stretch.h"

/* As shares of the run. */
#define LEAST_BATCH_SPAN 0.25
#define BATCH_GAP 0.03

#define LEAST_SAMPLED_BATCH 15
#define OVERDUE 1.5 /* times the longest earlier pause */

struct batch {
    size_t from, to;
    double amount;
};

/* A batch is a run of steps that rise, with no pause in it. Those too small to trust are left out.
 */
static size_t list_batches(const struct stretch *s, double least, struct batch *batches)
{
    double usual_step = rise_between(s, 0, s->last) / (double)s->last;
    size_t count = 0;
    for (size_t i = 0; i < s->last; i++) {
        if (rise_between(s, i, i + 1) <= usual_step / 4)
            continue;
        if (count == 0 || share_of_run(s, batches[count - 1].to, i) >= BATCH_GAP)
            batches[count++].from = i;
        batches[count - 1].to = i + 1;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct batch batch = batches[i];
        batch.amount = rise_between(s, batch.from, batch.to);
        if (batch.amount >= least + 4 * shape_noise(s->curve, batch.from, batch.to))
            batches[kept++] = batch;
    }
    return kept;
}

bool batches_find(const struct stretch *s, struct rise *rise)
{
    double largest_fall = 0;
    for (size_t i = 0; i <= s->last; i++)
        largest_fall = fmax(largest_fall, s->curve->levels[i] - s->floor[i]);
    struct batch batches[MOST_POINTS];
    size_t count = list_batches(s, fmax(s->curve->least / 3, 2 * largest_fall), batches);
    if (count < 3)
        return false;
    const struct batch *first = &batches[0];
    const struct batch *latest = &batches[count - 1];
    if (count > 3 && first->amount > 3 * latest->amount) { /* start-up data */
        first++;
        count--;
    }

    double amount = 0;
    size_t busy = 0;
    size_t longest_gap = 0;
    for (const struct batch *batch = first; batch <= latest; batch++) {
        amount += batch->amount;
        busy += batch->to - batch->from;
        if (batch > first && batch->from - batch[-1].to > longest_gap)
            longest_gap = batch->from - batch[-1].to;
    }
    double whole = rise_between(s, first->from, s->last);
    size_t span = latest->to - first->from;
    if (amount < s->curve->least || amount < MOST_OF * whole || 3 * busy > 2 * span)
        return false;
    if (share_of_run(s, first->from, latest->to) < LEAST_BATCH_SPAN)
        return false;
    if ((double)(s->last - latest->to) > OVERDUE * (double)longest_gap)
        return false;
    /* A few samples that come at random fall into clumps too. */
    if (s->curve->is_sampled && amount < LEAST_SAMPLED_BATCH * (double)count)
        return false;
    double earlier = (amount - latest->amount) / (double)(count - 1);
    if (latest->amount + chance(s, earlier) < earlier / 3)
        return false;
    *rise = (struct rise){TREND_GROWING, first->from, whole, true};
    return true;
}
