/* Rebuilds stacks from the order of a trace's lines, and counts each line for its stack.
 *
 * A line does not say whether a call was taken or where a return went, so an instruction is judged
 * by the next line. An interrupt may come between the two: the instruction then waits for the next
 * line of its own context. */
#include "config.h"

#include "read/mame/stacks.h"

#include "read/mame/open_calls.h"

/* After a gap, hidden returns may have led back to a routine that is still open. */
static void rejoin_routine(struct stacks *stacks, uint32_t routine)
{
    if (routine == NO_SITE)
        return;
    for (size_t level = depth(stacks) + 1; level > stacks->context->first; level--)
        if (stacks->activations[level - 1].routine == routine) {
            unwind(stacks, level);
            return;
        }
}

/* Brings the stack up to date for a step. */
static bool follow(struct stacks *stacks, const struct step *step, struct error *err)
{
    stacks->guessing |= step->guessed;
    if (!mame_follow_interrupts(stacks, step) && !mame_follow_transfer(stacks, step, err))
        return false;
    if (step->after_gap && !stacks->entered)
        rejoin_routine(stacks, site_of(stacks, step)->routine);
    return true;
}

static bool count(struct stacks *stacks, const struct step *step, uint64_t weight,
                  struct error *err)
{
    struct site *site = site_of(stacks, step);
    struct activation *top = stacks->top;
    if (site->parent != top->node) {
        site->parent = top->node;
        site->node = tree_child(&stacks->paths.tree, top->node, step->site, err);
        if (site->node == NO_NODE)
            return false;
    }
    if (site->routine != top->routine && top->routine != NO_SITE && !step->guessed)
        mame_sites_place(stacks->sites, step->site, top->routine);

    uint64_t calls = stacks->entered ? weight : 0;
    stacks->entered = false;
    if (calls && !step->guessed) {
        site->is_entry = top->has_span = true;
        if (!mame_spans_begin(&stacks->spans, site->node, stacks->tally.time, err))
            return false;
    }
    return mame_tally_add(&stacks->tally, site->node, weight, step->cycles, calls, err);
}

bool mame_stacks_step(struct stacks *stacks, const struct step *step, uint64_t weight,
                      struct error *err)
{
    const struct context *before = stacks->context;
    bool straight = before->last.operation.flow == FLOW_PLAIN && !before->halted &&
                    !step->after_gap && !site_of(stacks, step)->is_handler;
    if (!straight && !follow(stacks, step, err))
        return false;
    if (step->has_stack_pointer)
        mame_unwind_by_pointer(stacks, step);
    if (!count(stacks, step, weight, err))
        return false;

    struct context *context = stacks->context;
    context->earlier_traits = context->last.operation.traits;
    context->last = *step;
    context->last_node = site_of(stacks, step)->node;
    return true;
}

bool mame_stacks_returns_to(const struct stacks *stacks, uint64_t address)
{
    if (has_open_calls(stacks))
        return step_reaches(&stacks->top->call, address, 0);
    return in_handler(stacks) && mame_resumes_at(stacks, address);
}

struct stacks *mame_stacks_new(const struct cpu *cpu, bool has_cycles, struct sites *sites,
                               struct profile *profile, struct error *err)
{
    struct stacks *stacks = calloc(1, sizeof *stacks);
    if (!stacks) {
        (void)error_memory(err);
        return NULL;
    }
    stacks->cpu = cpu;
    stacks->sites = sites;
    stacks->tally.clock = has_cycles ? TALLY_CYCLES : TALLY_INSTRUCTIONS;
    stacks->spans.profile = profile;
    stacks->context = stacks->contexts;
    stacks->context->last.site = NO_SITE;
    stacks->top = stacks->activations;
    stacks->top->routine = NO_SITE;
    stacks->top->node = mame_paths_add_base(&stacks->paths, NO_SITE, err);
    if (stacks->top->node != NO_NODE)
        return stacks;
    mame_stacks_free(stacks);
    return NULL;
}

bool mame_stacks_finish(struct stacks *stacks, struct error *err)
{
    struct profile *profile = stacks->spans.profile;
    unwind(stacks, 1);
    end_span(stacks);
    if (stacks->overflowed &&
        !profile_warn(profile, err,
                      "more than %d calls were open at once, so some stacks lack frames; if the "
                      "program abandons calls, put SP= in the trace's prefix",
                      DEPTH_LIMIT))
        return false;

    uint32_t *moved = mame_paths_copy(&stacks->paths, &profile->trees[0], err);
    bool has_calls = stacks->cpu->decode != NULL;
    bool ok = moved && mame_tally_finish(&stacks->tally, moved, has_calls, profile, err) &&
              mame_spans_finish(&stacks->spans, moved, err);
    free(moved);
    return ok;
}

void mame_stacks_free(struct stacks *stacks)
{
    if (!stacks)
        return;
    mame_paths_free(&stacks->paths);
    mame_tally_free(&stacks->tally);
    mame_spans_free(&stacks->spans);
    free(stacks);
}
