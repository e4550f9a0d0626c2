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

/* In preorder, a step is the outermost of its class unless its node lies in the subtree of the last
 * one that was. Only then does it count, and for its whole subtree. */
bool weights_add_inclusive(const struct term *term, const int64_t *sums, const uint32_t *classes,
                           int64_t *totals, size_t count, struct error *err)
{
    const struct selection *selection = term->selection;
    uint32_t *counted_until = array_new(count, sizeof *counted_until);
    if (!counted_until)
        return error_memory(err);
    for (uint32_t node = 1; node < selection->node_count; node++) {
        uint32_t end = selection->ends[node];
        int64_t subtree = sums[end] - sums[node];
        if (!subtree && !term->is_signed) {
            node = end - 1;
            continue;
        }
        for (struct step_run run = selection_steps(selection, node); run.first < run.end;
             run.first++) {
            uint32_t class = classes ? classes[run.first] : selection->steps[run.first].group;
            bool outermost = node >= counted_until[class];
            totals[class] += subtree & -(int64_t)outermost;
            counted_until[class] = outermost ? end : counted_until[class];
        }
    }
    free(counted_until);
    return true;
}
