/* A class's total has each stack once, however often the class recurs in it. Walking every stack
 * would cost its depth. Instead, only the outermost step of a class counts, and it counts for its
 * whole subtree:
 *
 *     node   0 root   1 main   2 f   3 f   4 g   5 g        2 and 5 are called by 1,
 *     end    6        6        5     5     5     6          3 by 2, and 4 by 3
 *
 * Node 2 gives f the subtree from 2 to 5. Node 3 lies in that subtree, and adds nothing. Node 4
 * gives g the subtree from 4 to 5; node 5 lies past it, and so counts too. In preorder it is thus
 * enough to remember, for each class, where the last subtree that counted ends. */
#include "answer/inclusive.h"

#include <assert.h>

#include "base/parallel.h"

struct class_sum {
    int64_t self, total;
    uint32_t counted_until; /* the end of the last subtree that counted */
};

struct counting {
    const struct term *term;
    const struct sums *sums;
    struct classes classes;
    size_t job_count;
    struct class_sum *results; /* for each job, and each class */
};

/* What one job works with. These are copies, which the compiler can keep in registers. */
struct job {
    struct selection selection;
    const uint32_t *class_of_step;
    struct class_sum *results;
};

static inline struct class_sum *sum_of(const struct job *job, uint32_t step)
{
    if (job->class_of_step)
        return &job->results[job->class_of_step[step]];
    return &job->results[job->selection.steps[step].group];
}

/* The ancestors of a job's first node are counted by earlier jobs. */
static void pass_over_ancestors(const struct job *job, uint32_t first)
{
    const struct selection *selection = &job->selection;
    uint32_t node = selection->nodes[first].parent;
    for (; node != ROOT_NODE; node = selection->nodes[node].parent) {
        struct step_run run = selection_steps(selection, node);
        for (uint32_t step = run.first; step < run.end; step++)
            sum_of(job, step)->counted_until = selection->ends[node];
    }
}

/* It has no branches, since they would be mispredicted. */
static inline void count_step(struct class_sum *sum, uint32_t node, uint32_t end, int64_t subtree)
{
    uint32_t until = sum->counted_until;
    int64_t if_outermost = -(int64_t)(node >= until);
    sum->total += subtree & if_outermost;
    sum->counted_until = until > end ? until : end;
}

static bool count_range(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct counting *counting = context;
    const struct job job = {
        .selection = *counting->term->selection,
        .class_of_step = counting->classes.of_step,
        .results = counting->results + index * counting->classes.count,
    };
    const struct selection *selection = &job.selection;
    const int64_t *before = counting->sums->before;
    bool is_signed = counting->term->is_signed;
    struct index_range range =
        parallel_job_range(selection->node_count, counting->job_count, index);

    pass_over_ancestors(&job, range.first);
    for (size_t node = range.first; node < range.end; node++) {
        uint32_t end = selection->ends[node];
        int64_t subtree = before[end] - before[node];
        if (subtree == 0 && !is_signed) {
            node = end - 1; /* no stack in it has a value */
            continue;
        }

        int64_t own = before[node + 1] - before[node];
        struct step_run run = selection_steps(selection, node);
        if (run.first < run.end) {
            struct class_sum *innermost = sum_of(&job, run.first);
            innermost->self += own;
            count_step(innermost, node, end, subtree);
            for (uint32_t step = run.first + 1; step < run.end; step++)
                count_step(sum_of(&job, step), node, end, subtree);
        } else if (own != 0) {
            /* The frame is hidden, so its value is its caller's own. */
            uint32_t shown = selection_nearest_shown(selection, node);
            if (shown != ROOT_NODE)
                sum_of(&job, selection_steps(selection, shown).first)->self += own;
        }
    }
    return true;
}

bool inclusive_add(const struct term *term, const struct sums *sums, struct classes classes,
                   int64_t *self, int64_t *totals, struct error *err)
{
    assert(classes.of_empty < classes.count);
    struct counting counting = {term, sums, classes,
                                parallel_job_count(term->selection->node_count), NULL};
    counting.results = array_new(counting.job_count * classes.count, sizeof *counting.results);
    if (!counting.results)
        return error_memory(err);
    parallel_run(count_range, &counting, counting.job_count, err); /* no job can fail */

    int64_t without_steps = sums_subtree(sums, term->selection, ROOT_NODE);
    for (size_t job = 0; job < counting.job_count; job++) {
        for (size_t i = 0; i < classes.count; i++) {
            struct class_sum sum = counting.results[job * classes.count + i];
            self[i] += sum.self;
            totals[i] += sum.total;
            without_steps -= sum.self;
        }
    }
    self[classes.of_empty] += without_steps;
    free(counting.results);
    return true;
}
