/* Rebuilds stacks from the order of a trace's lines.
 *
 * A line does not say whether a call was taken or where a return went, so an instruction is judged
 * by the next line. An interrupt may come between the two: each handler therefore runs in a context
 * of its own, with its own stack, and the instruction waits for the next line of its context.
 *
 * Returns pop by address, not by count. Programs use them as jumps, skip callers and abandon
 * frames, and matching the landing against the open calls recovers from all of these. */
#include "config.h"

#include "read/mame/stacks.h"

#include "read/mame/paths.h"
#include "read/mame/spans.h"
#include "read/mame/tally.h"

#define DEPTH_LIMIT 1024
#define CONTEXT_LIMIT 32

/* How many bytes of data may lie between a call and the place that it returns to. */
#define JUMP_SLACK 2
#define RETURN_SLACK 8
#define STRING_SLACK 512

/* A routine that is running, or waits for a callee. */
struct activation {
    struct step call;       /* nothing for the first of a context */
    uint32_t node;          /* of the open calls, its own included */
    uint32_t routine;       /* the site at which it was entered, or NO_SITE */
    uint32_t stack_pointer; /* on entry */
    bool has_stack_pointer;
    bool has_span;
};

/* The main program, or one run of a handler. */
struct context {
    size_t first;           /* of its activations */
    struct step last;       /* waits to be judged */
    uint32_t last_node;     /* its stack */
    uint8_t earlier_traits; /* of the instruction before that */
    bool interrupted;       /* since `last` */
    bool halted;            /* `last` follows a wait, and is logged though it does not run */
};

struct stacks {
    const struct cpu *cpu;
    struct sites *sites;
    struct paths paths;
    struct tally tally;
    struct call_spans spans;

    struct activation activations[DEPTH_LIMIT + CONTEXT_LIMIT], *top;
    struct context contexts[CONTEXT_LIMIT], *context;
    bool entered;    /* the step in hand is the first of the top activation's routine */
    bool overflowed; /* DEPTH_LIMIT was reached */
    bool guessing;   /* there were loop lines */
};

static struct site *site_of(const struct stacks *stacks, const struct step *step)
{
    return &stacks->sites->all.items[step->site];
}

static size_t depth(const struct stacks *stacks)
{
    return stacks->top - stacks->activations;
}

static bool has_open_calls(const struct stacks *stacks)
{
    return depth(stacks) > stacks->context->first;
}

static bool in_handler(const struct stacks *stacks)
{
    return stacks->context > stacks->contexts;
}

static void end_span(struct stacks *stacks)
{
    if (stacks->top->has_span)
        mame_spans_end(&stacks->spans, stacks->tally.time);
    stacks->top->has_span = false;
}

/* Ends the activation at this depth, which is not 0, and all above it. */
static void unwind(struct stacks *stacks, size_t level)
{
    for (; depth(stacks) >= level; stacks->top--)
        end_span(stacks);
}

static void enter_routine(struct stacks *stacks, const struct step *step)
{
    stacks->top->routine = step->site;
    stacks->entered = true;
}

static void activate(struct stacks *stacks, uint32_t node, const struct step *step)
{
    *++stacks->top = (struct activation){
        .node = node,
        .stack_pointer = step->stack_pointer,
        .has_stack_pointer = step->has_stack_pointer,
    };
    enter_routine(stacks, step);
}

/* The depth of the context's newest call that would return to the address, or 0. */
static size_t find_call(const struct stacks *stacks, uint64_t address, unsigned slack)
{
    for (size_t level = depth(stacks); level > stacks->context->first; level--)
        if (step_reaches(&stacks->activations[level].call, address, slack))
            return level;
    return 0;
}

/* What the context's last instruction does, given the one before it. */
static enum flow pending_flow(const struct context *context)
{
    enum flow flow = context->last.operation.flow;
    if ((flow == FLOW_JUMP || flow == FLOW_RETURN) && context->earlier_traits & TRAIT_LINKS)
        return FLOW_CALL;
    if (flow == FLOW_JUMP && context->earlier_traits & TRAIT_POPS &&
        !step_has(&context->last, TRAIT_DIRECT))
        return FLOW_RETURN;
    return flow;
}

static bool was_taken(const struct step *last, const struct step *next)
{
    if (step_has(last, TRAIT_DIRECT))
        return step_targets(last, next->address);
    /* `traceover` leaves out called routines, so any call may seem to be passed over. */
    bool may_pass = step_has(last, TRAIT_CONDITIONAL) || last->operation.flow == FLOW_CALL ||
                    last->operation.flow == FLOW_TRAP;
    return !may_pass || !step_reaches(last, next->address, 0);
}

/* Interrupts */

static bool resumes_outer_context(const struct stacks *stacks, uint64_t address)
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
           resumes_outer_context(stacks, step->address);
}

static void leave_handler(struct stacks *stacks)
{
    unwind(stacks, stacks->context->first);
    stacks->context--;
}

/* A handler's first instruction can also be reached in the ordinary ways. */
static bool is_interrupt(const struct stacks *stacks, const struct step *step)
{
    if (step->interrupts || !site_of(stacks, step)->is_handler)
        return step->interrupts;
    const struct step *last = &stacks->context->last;
    if (last->site == step->site || mame_sites_leads_to(stacks->sites, last, step->address))
        return false;
    if (last->operation.flow == FLOW_TRAP)
        return !stacks->cpu->traps_like_irq;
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

/* Calls, jumps and returns */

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
    if (routine == NO_SITE || step_has(jump, TRAIT_CONDITIONAL))
        return false;
    const struct site *entry = &stacks->sites->all.items[routine];
    bool trampoline = jump->site == routine && (entry->is_handler || !step_has(jump, TRAIT_DIRECT));
    return trampoline || step->address < entry->address;
}

/* Ends the calls whose return addresses the stack pointer has passed. False if there are none. */
static bool unwind_by_pointer(struct stacks *stacks, const struct step *step)
{
    size_t before = depth(stacks);
    for (size_t level = before; level > stacks->context->first; level--) {
        const struct activation *activation = &stacks->activations[level];
        if (!activation->has_stack_pointer)
            continue;
        uint32_t rise = step->stack_pointer - activation->stack_pointer;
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
    if (step->has_stack_pointer && stacks->top->has_stack_pointer &&
        stacks->context->last.operation.flow != FLOW_RESUME)
        return unwind_by_pointer(stacks, step);
    size_t level = find_call(stacks, step->address, slack);
    if (level)
        unwind(stacks, level);
    return level;
}

/* Whether the routine returned past a string or a table that follows its call. */
static bool skipped_data(const struct stacks *stacks, const struct step *step)
{
    const struct activation *top = stacks->top;
    if (step->has_stack_pointer || !step_reaches(&top->call, step->address, STRING_SLACK))
        return false;
    uint64_t callee = stacks->context->last.address;
    return callee < top->call.address || callee > step->address;
}

/* A return without a call: the trace began inside that call, or inside a handler. */
static bool return_to_unseen_caller(struct stacks *stacks, const struct step *step,
                                    struct error *err)
{
    end_span(stacks);
    stacks->top->routine = NO_SITE;
    if (stacks->guessing || stacks->overflowed || stacks->paths.bases.count == DEPTH_LIMIT)
        return true;

    uint32_t caller = NO_SITE;
    if (stacks->context->last.operation.flow != FLOW_RESUME) {
        caller = mame_sites_call_before(stacks->sites, step->address);
        /* Once more, and with no call in sight, it is a loop that pushes its own address. */
        if (caller == NO_SITE && site_of(stacks, step)->names_caller)
            return true;
        site_of(stacks, step)->names_caller = true;
        if (caller == NO_SITE)
            caller = step->site;
    }
    stacks->top->node = mame_paths_add_base(&stacks->paths, caller, err);
    return stacks->top->node != NO_NODE;
}

static bool follow_return(struct stacks *stacks, const struct step *step, struct error *err)
{
    if (unwind_to(stacks, step, RETURN_SLACK))
        return true;
    if (has_open_calls(stacks) && skipped_data(stacks, step))
        unwind(stacks, depth(stacks));
    else if (stacks->context->earlier_traits & TRAIT_PUSHES)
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
    return step->site == context->last.site &&
           (context->halted || (context->interrupted && stacks->cpu->logs_displaced));
}

static bool judge_last(struct stacks *stacks, const struct step *step, struct error *err)
{
    struct context *context = stacks->context;
    bool repeats = repeats_last(stacks, step);
    enum flow flow = pending_flow(context);
    context->halted = !context->interrupted && (flow == FLOW_WAIT || (context->halted && repeats));
    context->interrupted = false;
    if (repeats) /* what came before still comes before */
        context->last.operation.traits = context->earlier_traits;
    if (repeats || !was_taken(&context->last, step))
        return true;

    if (flow == FLOW_CALL || flow == FLOW_TRAP)
        push_call(stacks, step);
    else if (flow == FLOW_JUMP)
        follow_jump(stacks, step);
    else if (flow == FLOW_RETURN || flow == FLOW_RESUME)
        return follow_return(stacks, step, err);
    return true;
}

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
    while (in_handler(stacks) && handler_has_ended(stacks, step))
        leave_handler(stacks);
    if (is_interrupt(stacks, step))
        enter_handler(stacks, step);
    else if (!judge_last(stacks, step, err))
        return false;
    if (step->after_gap && !stacks->entered)
        rejoin_routine(stacks, site_of(stacks, step)->routine);
    return true;
}

/* Counting */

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
        unwind_by_pointer(stacks, step);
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
    return in_handler(stacks) && resumes_outer_context(stacks, address);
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
