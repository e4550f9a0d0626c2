/* Where handlers start and end. Each runs in a context of its own, with its own stack, and they
 * nest and come back to back. */
#include "config.h"

#include "read/mame/open_calls.h"

bool mame_resumes_at(const struct stacks *stacks, uint64_t address)
{
    const struct step *last = &stacks->context[-1].last;
    return last->address == address || mame_sites_leads_to(stacks->sites, last, address);
}

/* Whether the last instruction was the return of the handler that is running. */
static bool handler_has_ended(const struct stacks *stacks, const struct step *step)
{
    const struct context *context = stacks->context;
    enum flow flow = pending_flow(context);
    if ((flow != FLOW_RETURN && flow != FLOW_RESUME) || context->halted ||
        !was_taken(&context->last, step))
        return false;

    if (site_of(stacks, step)->is_handler) { /* where it went is not known yet */
        if (step_has(&context->last, TRAIT_CONDITIONAL))
            return false;
        if (flow == FLOW_RESUME)
            return stacks->top->call.operation.flow != FLOW_TRAP;
    }
    if (find_call(stacks, step->address, RETURN_SLACK))
        return false;
    if (flow == FLOW_RESUME)
        return true;
    return (!has_open_calls(stacks) && !(context->earlier_traits & TRAIT_PUSHES)) ||
           mame_resumes_at(stacks, step->address);
}

static void leave_handler(struct stacks *stacks)
{
    unwind(stacks, stacks->context->first);
    stacks->context--;
}

/* A handler's first instruction can also be reached in the ordinary ways. */
static bool is_interrupt(const struct stacks *stacks, const struct step *step)
{
    if (step->notes.interrupts || !site_of(stacks, step)->is_handler)
        return step->notes.interrupts;
    const struct step *last = &stacks->context->last;
    if (last->site == step->site || mame_sites_leads_to(stacks->sites, last, step->address))
        return false;
    if (last->operation.flow == FLOW_TRAP) {
        uint32_t callee = site_of(stacks, last)->callee;
        return callee == NO_SITE ? !stacks->cpu->traps_like_irq : callee != step->site;
    }
    return !step_returns(last) || !find_call(stacks, step->address, 0);
}

static void enter_handler(struct stacks *stacks, const struct step *step)
{
    if (stacks->context == stacks->contexts + CONTEXT_LIMIT - 1) /* handlers that never return */
        while (in_handler(stacks))
            leave_handler(stacks);
    stacks->context->interrupted = true;
    activate(stacks, ROOT_NODE, step);
    *++stacks->context = (struct context){.first = depth(stacks), .last.site = NO_SITE};
}

bool mame_follow_interrupts(struct stacks *stacks, const struct step *step)
{
    while (in_handler(stacks) && handler_has_ended(stacks, step))
        leave_handler(stacks);
    if (!is_interrupt(stacks, step))
        return false;
    enter_handler(stacks, step);
    return true;
}
