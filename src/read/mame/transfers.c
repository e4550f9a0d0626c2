/* What calls, jumps and returns do to the stack.
 *
 * Returns pop by address, not by count. Programs use them as jumps, skip callers and abandon
 * frames, and matching the landing against the open calls recovers from all of these. */
#include "config.h"

#include "read/mame/open_calls.h"

/* As RETURN_SLACK: for an indirect jump, and for a return that matches no other way. */
#define JUMP_SLACK 2
#define STRING_SLACK 512

static bool is_linked_jump(const struct context *context)
{
    enum flow flow = context->last.operation.flow;
    return context->link && (flow == FLOW_JUMP || flow == FLOW_RETURN);
}

static void push_call(struct stacks *stacks, const struct step *step)
{
    const struct context *context = stacks->context;
    uint32_t node = context->last_node;
    if (depth(stacks) >= DEPTH_LIMIT) {
        /* Most likely these calls were abandoned. Forgetting many at once leaves room for the live
         * ones to nest. */
        stacks->overflowed = true;
        unwind(stacks, context->first + (depth(stacks) - context->first) / 2 + 1);
        if (depth(stacks) >= DEPTH_LIMIT)
            return;
        node = stacks->top[1].node;
    }
    activate(stacks, node, step);
    stacks->top->call = context->last;
    if (is_linked_jump(context)) /* the callee returns to the link, wherever that is */
        stacks->top->call.address = context->link - context->last.operation.reach;
    if (!site_of(stacks, step)->is_handler) /* which may have come between */
        site_of(stacks, &context->last)->callee = step->site;
}

static void tail_call(struct stacks *stacks, const struct step *step)
{
    end_span(stacks);
    enter_routine(stacks, step);
}

/* Whether a jump is known to leave its routine. One that only goes forward may not. */
static bool is_tail_call(const struct stacks *stacks, const struct step *step)
{
    const struct step *jump = &stacks->context->last;
    uint32_t routine = stacks->top->routine;
    if (step->site == routine)
        return false;
    if (site_of(stacks, step)->is_entry)
        return true;
    if (stacks->top->midway || step_has(jump, TRAIT_CONDITIONAL))
        return false;
    const struct site *entry = &stacks->sites->all.items[routine];
    bool trampoline = jump->site == routine && (entry->is_handler || !step_has(jump, TRAIT_DIRECT));
    return trampoline || step->address < entry->address;
}

bool mame_unwind_by_pointer(struct stacks *stacks, const struct step *step)
{
    size_t before = depth(stacks);
    for (size_t level = before; level > stacks->context->first; level--) {
        const struct activation *activation = &stacks->activations[level];
        if (!activation->has_stack_pointer)
            continue;
        uint32_t rise = step->notes.stack_pointer - activation->stack_pointer;
        rise <<= 32 - stacks->cpu->stack_bits;
        if (!rise || rise > INT32_MAX)
            break;
        unwind(stacks, level);
    }
    return depth(stacks) < before;
}

/* Ends the calls that a transfer to this step returns from. False if there are none. */
static bool unwind_to(struct stacks *stacks, const struct step *step, unsigned slack)
{
    /* A trap may have run on another stack than its caller's. */
    if (step->notes.has_stack_pointer && stacks->top->has_stack_pointer &&
        stacks->context->last.operation.flow != FLOW_RESUME)
        return mame_unwind_by_pointer(stacks, step);
    size_t level = find_call(stacks, step->address, slack);
    if (level)
        unwind(stacks, level);
    return level;
}

/* Whether the routine returned past a string or a table that follows its call: nothing ever runs
 * there, and the routine itself is somewhere else. */
static bool skipped_data(const struct stacks *stacks, const struct step *step)
{
    const struct step *call = &stacks->top->call;
    if (step->notes.has_stack_pointer || step->notes.after_gap ||
        !step_reaches(call, step->address, STRING_SLACK))
        return false;
    uint64_t callee = stacks->context->last.address;
    return (callee < call->address || callee > step->address) &&
           !mame_sites_any_within(stacks->sites, call->address, call->operation.reach);
}

/* What looked like a trap was an interrupt that displaced it. */
static bool restarts_trap(const struct stacks *stacks, const struct step *step)
{
    const struct step *call = &stacks->top->call;
    return call->operation.flow == FLOW_TRAP && call->site == step->site;
}

/* A return without a call: the trace began inside that call, or inside a handler. */
static bool return_to_unseen_caller(struct stacks *stacks, const struct step *step,
                                    struct error *err)
{
    end_span(stacks);
    uint32_t call = NO_SITE;
    bool resumes = stacks->context->last.operation.flow == FLOW_RESUME;
    if (!resumes)
        call = mame_sites_call_before(stacks->sites, step->address);
    bool call_ran_here = call != NO_SITE && stacks->sites->all.items[call].outer != NO_SITE;
    join_routine_midway(stacks, call_ran_here ? call : step->site);
    if (stacks->guessing || stacks->overflowed || stacks->paths.bases.count == DEPTH_LIMIT)
        return true;

    uint32_t caller = NO_PLACE;
    if (!resumes) {
        /* Once more, and with no call in sight, it is a loop that pushes its own address. */
        if (call == NO_SITE && site_of(stacks, step)->names_caller)
            return true;
        site_of(stacks, step)->names_caller = true;
        struct place place = {call == NO_SITE ? step->site : call, stacks->top->routine};
        caller = mame_places_add(&stacks->places, place, err);
        if (caller == NO_PLACE)
            return false;
    }
    stacks->top->node = mame_paths_add_base(&stacks->paths, caller, err);
    return stacks->top->node != NO_NODE;
}

static bool follow_return(struct stacks *stacks, const struct step *step, struct error *err)
{
    /* A routine whose address was just pushed may happen to start a few bytes after an open call.
     */
    bool pushed = stacks->context->earlier_traits & TRAIT_PUSHES;
    bool jumps_to_routine = pushed && site_of(stacks, step)->is_entry;
    if (unwind_to(stacks, step, jumps_to_routine ? 0 : RETURN_SLACK))
        return true;
    if (has_open_calls(stacks) && (restarts_trap(stacks, step) || skipped_data(stacks, step)))
        unwind(stacks, depth(stacks));
    else if (pushed)
        tail_call(stacks, step);
    else if (!depth(stacks))
        return return_to_unseen_caller(stacks, step, err);
    return true;
}

static void follow_jump(struct stacks *stacks, const struct step *step)
{
    /* An indirect jump may be a return, or longjmp. But in a routine that calls itself, a case of
     * a switch can lie just after the call. */
    bool recursive = has_open_calls(stacks) && stacks->top->routine == stacks->top[-1].routine;
    if (!step_has(&stacks->context->last, TRAIT_DIRECT) &&
        unwind_to(stacks, step, recursive ? 0 : JUMP_SLACK))
        return;
    if (is_tail_call(stacks, step))
        tail_call(stacks, step);
}

/* Whether the last line is only logged again, having not run. */
static bool repeats_last(const struct stacks *stacks, const struct step *step)
{
    const struct context *context = stacks->context;
    if (step->site != context->last.site)
        return false;
    if (context->halted)
        return true;
    return context->interrupted && stacks->cpu->logs_displaced;
}

bool mame_follow_transfer(struct stacks *stacks, const struct step *step, struct error *err)
{
    struct context *context = stacks->context;
    bool repeats = repeats_last(stacks, step);
    enum flow flow = pending_flow(context);
    bool stays_halted = context->halted && repeats;
    bool waits = flow == FLOW_WAIT || stays_halted;
    context->halted = waits && !context->interrupted;
    context->interrupted = false;
    if (repeats) /* what came before still comes before */
        context->last.operation.traits = context->earlier_traits;
    if (repeats || !was_taken(&context->last, step))
        return true;

    if (is_linked_jump(context) && step->address == context->link) /* a switch to Thumb */
        return true;
    if (flow == FLOW_CALL || flow == FLOW_TRAP)
        push_call(stacks, step);
    else if (flow == FLOW_JUMP)
        follow_jump(stacks, step);
    else if (flow == FLOW_RETURN || flow == FLOW_RESUME)
        return follow_return(stacks, step, err);
    return true;
}
