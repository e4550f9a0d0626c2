#include "base/parallel.h"
#include "query/plan.h"

int64_t *weights_of(const struct term *term, struct error *err)
{
    const uint8_t *kept = term->selection->kept;
    int64_t *weights = array_new((size_t)term->selection->node_count + 1, sizeof *weights);
    if (!weights) {
        error_memory(err);
        return NULL;
    }
    for (size_t i = 0; i < term->count; i++)
        if (!kept || kept[term->changes[i].node])
            weights[term->changes[i].node] += term->changes[i].delta;
    return weights;
}

void weights_accumulate(const struct term *term, int64_t *weights)
{
    int64_t sum = 0;
    for (size_t node = 0, count = term->selection->node_count; node <= count; node++) {
        int64_t weight = weights[node];
        weights[node] = sum;
        sum += weight;
    }
}

struct class_sum {
    int64_t total;
    uint32_t counted_until; /* the end of the last subtree that counted */
};

struct inclusive {
    const struct term *term;
    const int64_t *sums;
    const uint32_t *classes;
    size_t class_count, slice_count;
    struct class_sum *results; /* for each slice of the nodes, and each class */
};

static inline uint32_t class_of(const struct inclusive *work, uint32_t step)
{
    return work->classes ? work->classes[step] : work->term->selection->steps[step].group;
}

/* The ancestors of a slice's first node are counted by earlier slices. */
static void pass_ancestors(const struct inclusive *work, uint32_t node, struct class_sum *results)
{
    const struct selection *selection = work->term->selection;
    while ((node = selection->nodes[node].parent) != ROOT_NODE)
        for (struct step_run run = selection_steps(selection, node); run.first < run.end;)
            results[class_of(work, run.first++)].counted_until = selection->ends[node];
}

/* In preorder, a step is the outermost of its class unless its node lies in the subtree of the last
 * one that was. Only then does it count, and for its whole subtree. */
static bool count_slice(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct inclusive work = *(const struct inclusive *)context;
    const struct selection selection = *work.term->selection;
    struct slice slice = parallel_slice(selection.node_count, work.slice_count, index);
    struct class_sum *results = work.results + index * work.class_count;
    bool skips = !work.term->is_signed;
    pass_ancestors(&work, slice.first, results);
    for (size_t node = slice.first; node < slice.end; node++) {
        uint32_t end = selection.ends[node];
        int64_t subtree = work.sums[end] - work.sums[node];
        if (skips && !subtree) {
            node = end - 1;
            continue;
        }
        for (struct step_run run = selection_steps(&selection, node); run.first < run.end;) {
            struct class_sum *sum = &results[class_of(&work, run.first++)];
            uint32_t until = sum->counted_until;
            sum->total += subtree & -(int64_t)(node >= until);
            sum->counted_until = until > end ? until : end;
        }
    }
    return true;
}

bool weights_add_inclusive(const struct term *term, const int64_t *sums, const uint32_t *classes,
                           int64_t *totals, size_t count, struct error *err)
{
    size_t slices = parallel_slice_count(term->selection->node_count);
    struct inclusive work = {term,  sums,   classes,
                             count, slices, array_new(slices * count, sizeof *work.results)};
    bool ok = work.results ? parallel_run(count_slice, &work, slices, err) : error_memory(err);
    for (size_t slice = 0; ok && slice < slices; slice++)
        for (size_t i = 0; i < count; i++)
            totals[i] += work.results[slice * count + i].total;
    free(work.results);
    return ok;
}
