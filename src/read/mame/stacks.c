/* Rebuilds stacks from the order of a trace's lines, and counts each line for its stack.
 *
 * A line does not say whether a call was taken or where a return went, so an instruction is judged
 * by the next line. An interrupt may come between the two: the instruction then waits for the next
 * line of its own context. */
#include "config.h"

#include "read/mame/stacks.h"

#include "read/mame/open_calls.h"

#define LINKING_TRAITS (TRAIT_LINKS | TRAIT_KEEPS_LINK)
#define LINK_DISTANCE_LIMIT 32 /* bytes from an instruction to the return address that it keeps */

/* After a gap, hidden returns may have led back to a routine that is still open. If a handler
 * interrupted that routine, the handler's own return was hidden too. */
static void rejoin_routine(struct stacks *stacks, const struct site *site)
{
    uint32_t routine = site->routine == NO_SITE ? site->outer : site->routine;
    if (routine == NO_SITE)
        return;
    for (size_t level = depth(stacks) + 1; level > 0; level--) {
        if (stacks->activations[level - 1].routine != routine)
            continue;
        while (stacks->context->first >= level)
            stacks->context--;
        stacks->context->interrupted = false;
        unwind(stacks, level);
        return;
    }
}

/* Brings the stack up to date for a step. */
static bool follow(struct stacks *stacks, const struct step *step, struct error *err)
{
    stacks->guessing |= step->notes.guessed;
    if (!mame_follow_interrupts(stacks, step) && !mame_follow_transfer(stacks, step, err))
        return false;
    if (step->notes.after_gap && !stacks->entered)
        rejoin_routine(stacks, site_of(stacks, step));
    return true;
}

/* Gives a step's site its place in the running routine, if it last ran in another or not at all. */
static bool place_site(struct stacks *stacks, const struct step *step, struct error *err)
{
    const struct activation *top = stacks->top;
    struct site *site = site_of(stacks, step);
    if (top->midway)
        site->outer = top->routine;
    else if (!step->notes.guessed)
        mame_sites_ran_in(stacks->sites, step->site, top->routine);
    site->last_routine = top->routine;
    site->last_place =
        mame_places_add(&stacks->places, (struct place){step->site, top->routine}, err);
    return site->last_place != NO_PLACE;
}

/* The node of a step, given that of the line before, and the top activation's node and routine.
 * Nodes are numbered as they are first met, so the next one is the likeliest. NO_NODE on failure.
 */
static inline uint32_t find_node(struct stacks *stacks, const struct step *step, uint32_t before,
                                 uint32_t parent, uint32_t routine, struct error *err)
{
    const struct site *site = site_of(stacks, step);
    if (site->last_routine != routine && !place_site(stacks, step, err))
        return NO_NODE;
    struct tree *tree = &stacks->paths.tree;
    uint32_t next = before + 1;
    if (next < tree->nodes.count && tree->nodes.items[next].frame == site->last_place &&
        tree->nodes.items[next].parent == parent)
        return next;
    return tree_child(tree, parent, site->last_place, err);
}

/* A call that a loop line hides from end to end is only a guess, and gets no span. One that is
 * still open at the next printed line gets its span then, from the time at which it was guessed. */
static bool begin_hidden_spans(struct stacks *stacks, struct error *err)
{
    for (struct activation *open = stacks->activations; open <= stacks->top; open++) {
        if (!open->is_hidden)
            continue;
        if (!mame_spans_begin(&stacks->spans, open->start_node, open->start_time, err))
            return false;
        open->is_hidden = false;
        open->has_span = true;
    }
    return true;
}

static bool count_step(struct stacks *stacks, const struct step *step, uint32_t node,
                       uint64_t weight, struct error *err)
{
    if (step->notes.after_gap && !step->notes.guessed && !begin_hidden_spans(stacks, err))
        return false;
    uint64_t calls = stacks->entered ? weight : 0;
    stacks->entered = false;
    if (calls && step->notes.guessed) {
        stacks->top->is_hidden = true;
        stacks->top->start_node = node;
        stacks->top->start_time = stacks->buckets.time;
    } else if (calls) {
        site_of(stacks, step)->is_entry = stacks->top->has_span = true;
        if (!mame_spans_begin(&stacks->spans, node, stacks->buckets.time, err))
            return false;
    }
    return mame_buckets_add(&stacks->buckets, node, weight, step->cycles, calls, err);
}

/* Makes a step the one that waits to be judged. ARM code may set the link register a few
 * instructions before the jump that makes the call, and those between hand the link on. */
static void remember_step(struct context *context, const struct step *step)
{
    struct operation earlier = context->last.operation;
    context->earlier_traits = earlier.traits;
    context->link = earlier.traits & LINKING_TRAITS ? earlier.target : 0;
    context->last = *step;
    if (!context->link || step->operation.flow != FLOW_PLAIN || step->operation.traits)
        return;
    uint64_t distance = context->link - step->address;
    if (distance > step->operation.reach && distance <= LINK_DISTANCE_LIMIT) {
        context->last.operation.traits = TRAIT_KEEPS_LINK;
        context->last.operation.target = context->link;
    }
}

bool mame_stacks_step(struct stacks *stacks, const struct step *step, uint64_t weight,
                      struct error *err)
{
    if (!follow(stacks, step, err))
        return false;
    if (step->notes.has_stack_pointer)
        mame_unwind_by_pointer(stacks, step);
    if (stacks->top->routine == NO_SITE)
        join_routine_midway(stacks, step->site);
    struct context *context = stacks->context;
    remember_step(context, step);
    context->last_node =
        find_node(stacks, step, context->last_node, stacks->top->node, stacks->top->routine, err);
    return context->last_node != NO_NODE &&
           count_step(stacks, step, context->last_node, weight, err);
}

/* Whether a step is sure to have the same open calls as the one before it. */
static bool keeps_stack(const struct stacks *stacks, const struct step *step)
{
    const struct site *site = site_of(stacks, step);
    if (site->is_handler || step->notes.after_gap ||
        step->notes.stack_pointer != step[-1].notes.stack_pointer)
        return false;
    struct operation before = step[-1].operation;
    if (before.flow == FLOW_PLAIN)
        return !(before.traits & TRAIT_LINKS);
    bool is_branch =
        before.flow == FLOW_JUMP && before.traits == (TRAIT_CONDITIONAL | TRAIT_DIRECT);
    return is_branch && !site->is_entry;
}

/* The fast path: counts the steps from `*next` on, for as long as the stack stays as it is. */
static bool count_straight_run(struct stacks *stacks, const struct step **next,
                               const struct step *end, struct error *err)
{
    struct context *context = stacks->context;
    const struct step *step = *next;
    uint32_t node = context->last_node;
    const uint32_t parent = stacks->top->node, routine = stacks->top->routine;
    for (; step < end && keeps_stack(stacks, step); step++) {
        node = find_node(stacks, step, node, parent, routine, err);
        if (node == NO_NODE || !mame_buckets_add(&stacks->buckets, node, 1, step->cycles, 0, err))
            return false;
    }
    if (step > *next) {
        context->earlier_traits = step[-2].operation.traits;
        context->link = 0;
        context->last = step[-1];
        context->last_node = node;
    }
    *next = step;
    return true;
}

bool mame_stacks_run(struct stacks *stacks, const struct step *steps, size_t count,
                     struct error *err)
{
    for (const struct step *step = steps, *end = steps + count; step < end;) {
        if (!mame_stacks_step(stacks, step++, 1, err))
            return false;
        if (stacks->context->halted || step_has(&stacks->context->last, TRAIT_KEEPS_LINK))
            continue;
        if (!count_straight_run(stacks, &step, end, err))
            return false;
    }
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
    stacks->buckets.clock = has_cycles ? COUNT_CYCLES : COUNT_INSTRUCTIONS;
    stacks->spans.profile = profile;
    stacks->context = stacks->contexts;
    stacks->context->last.site = NO_SITE;
    stacks->top = stacks->activations;
    stacks->top->routine = NO_SITE;
    stacks->top->midway = true;
    stacks->top->node = mame_paths_add_base(&stacks->paths, NO_PLACE, err);
    if (stacks->top->node != NO_NODE)
        return stacks;
    mame_stacks_free(stacks);
    return NULL;
}

bool mame_stacks_finish(struct stacks *stacks, struct address_shape shape, struct error *err)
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

    bool has_calls = stacks->cpu->decode != NULL;
    if (!mame_places_to_frames(&stacks->places, stacks->sites, shape, has_calls, profile, err))
        return false;
    uint32_t *moved = mame_paths_copy(&stacks->paths, &profile->trees[MAIN_TREE], err);
    bool ok = moved && mame_buckets_finish(&stacks->buckets, moved, has_calls, profile, err) &&
              mame_spans_finish(&stacks->spans, moved, err);
    free(moved);
    return ok;
}

void mame_stacks_free(struct stacks *stacks)
{
    if (!stacks)
        return;
    mame_places_free(&stacks->places);
    mame_paths_free(&stacks->paths);
    mame_buckets_free(&stacks->buckets);
    mame_spans_free(&stacks->spans);
    free(stacks);
}
