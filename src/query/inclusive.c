#include "query/inclusive.h"

#include "base/parallel.h"

struct class_sum {
    int64_t self, total;
    uint32_t counted_until; /* the end of the last subtree that counted */
};

struct pass {
    struct selection selection;
    const int64_t *before; /* of the sums */
    const uint32_t *class_of_step;
    size_t class_count, job_count;
    bool is_signed;
    struct class_sum *results; /* for each slice of the nodes, and each class */
};

static inline struct class_sum *sum_of(const struct pass *pass, struct class_sum *results,
                                       uint32_t step)
{
    const uint32_t *classes = pass->class_of_step;
    return &results[classes ? classes[step] : pass->selection.steps[step].group];
}

/* The ancestors of a slice's first node are counted by earlier slices. */
static void pass_ancestors(const struct pass *pass, uint32_t node, struct class_sum *results)
{
    while ((node = pass->selection.nodes[node].parent) != ROOT_NODE)
        for (struct step_run run = selection_steps(&pass->selection, node); run.first < run.end;)
            sum_of(pass, results, run.first++)->counted_until = pass->selection.ends[node];
}

/* In preorder, a step is the outermost of its class unless its node lies in the subtree of the last
 * one that was. Only then does it count, and for its whole subtree. */
static inline void count_step(struct class_sum *sum, uint32_t node, uint32_t end, int64_t subtree)
{
    uint32_t until = sum->counted_until;
    sum->total += subtree & -(int64_t)(node >= until);
    sum->counted_until = until > end ? until : end;
}

static bool count_slice(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct pass *shared = context;
    const struct selection selection = shared->selection; /* a copy, which no store can change */
    const int64_t *before = shared->before;
    struct index_range range = parallel_job_range(selection.node_count, shared->job_count, index);
    struct class_sum *results = shared->results + index * shared->class_count;
    bool skips = !shared->is_signed;
    pass_ancestors(shared, range.first, results);
    for (size_t node = range.first; node < range.end; node++) {
        uint32_t end = selection.ends[node];
        int64_t subtree = before[end] - before[node], own = before[node + 1] - before[node];
        struct step_run run = selection_steps(&selection, node);
        if (skips && !subtree) {
            node = end - 1;
        } else if (run.first < run.end) {
            struct class_sum *innermost = sum_of(shared, results, run.first);
            innermost->self += own;
            count_step(innermost, node, end, subtree);
            while (++run.first < run.end)
                count_step(sum_of(shared, results, run.first), node, end, subtree);
        } else if (own && selection_visible(&selection, node) != ROOT_NODE) {
            run = selection_steps(&selection, selection_visible(&selection, node));
            sum_of(shared, results, run.first)->self += own;
        }
    }
    return true;
}

bool inclusive_add(const struct term *term, const struct sums *sums, struct classes classes,
                   int64_t *self, int64_t *totals, struct error *err)
{
    size_t slices = parallel_job_count(term->selection->node_count);
    struct pass pass = {
        .selection = *term->selection,
        .before = sums->before,
        .class_of_step = classes.of_step,
        .class_count = classes.count,
        .job_count = slices,
        .is_signed = term->is_signed,
        .results = array_new(slices * classes.count, sizeof *pass.results),
    };
    bool ok = pass.results ? parallel_run(count_slice, &pass, slices, err) : error_memory(err);
    int64_t rest = sums_subtree(sums, term->selection, ROOT_NODE);
    for (size_t slice = 0; ok && slice < slices; slice++) {
        for (size_t i = 0; i < classes.count; i++) {
            struct class_sum sum = pass.results[slice * classes.count + i];
            self[i] += sum.self;
            totals[i] += sum.total;
            rest -= sum.self;
        }
    }
    self[classes.of_empty] += rest;
    free(pass.results);
    return ok;
}
