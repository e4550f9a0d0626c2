/* The calls and handlers that are open at one point of a trace. Private to the files behind
 * stacks.h: interrupts.c opens and closes contexts, transfers.c the activations within one, and
 * stacks.c counts. */
#ifndef READ_MAME_OPEN_CALLS_H
#define READ_MAME_OPEN_CALLS_H

#include "read/mame/buckets.h"
#include "read/mame/paths.h"
#include "read/mame/spans.h"

#define DEPTH_LIMIT 1024
#define CONTEXT_LIMIT 32

/* How many bytes of data may lie between a call and the place that it returns to. */
#define RETURN_SLACK 8

/* A routine that is running, or waits for a callee. */
struct activation {
    struct step call;       /* nothing for the first of a context */
    uint32_t node;          /* of the open calls, its own included */
    uint32_t routine;       /* as in a place; NO_SITE until it has run a step */
    uint32_t stack_pointer; /* on entry */
    uint32_t start_node;    /* these two are for the span of a hidden one */
    uint64_t start_time;
    bool has_stack_pointer;
    bool has_span;
    bool is_hidden; /* a loop line hides its start, and no line of it has been printed since */
    bool midway;    /* it was running already, so `routine` may not be its entry */
};

/* The main program, or one run of a handler. */
struct context {
    size_t first;           /* of its activations */
    struct step last;       /* waits to be judged */
    uint32_t last_node;     /* its stack */
    uint8_t earlier_traits; /* of the instruction before that */
    uint32_t link;          /* the return address that those traits refer to, or 0 */
    bool interrupted;       /* since `last` */
    bool halted;            /* `last` follows a wait, and is logged though it does not run */
};

struct stacks {
    const struct cpu *cpu;
    struct sites *sites;
    struct places places;
    struct paths paths;
    struct buckets buckets;
    struct call_spans spans;

    struct activation activations[DEPTH_LIMIT + CONTEXT_LIMIT], *top;
    struct context contexts[CONTEXT_LIMIT], *context;
    bool entered;    /* the step in hand is the first of the top activation's routine */
    bool overflowed; /* DEPTH_LIMIT was reached */
    bool guessing;   /* there were loop lines */
};

static inline struct site *site_of(const struct stacks *stacks, const struct step *step)
{
    return &stacks->sites->all.items[step->site];
}

static inline size_t depth(const struct stacks *stacks)
{
    return stacks->top - stacks->activations;
}

static inline bool has_open_calls(const struct stacks *stacks)
{
    return depth(stacks) > stacks->context->first;
}

static inline bool in_handler(const struct stacks *stacks)
{
    return stacks->context > stacks->contexts;
}

static inline void end_span(struct stacks *stacks)
{
    if (stacks->top->has_span)
        mame_spans_end(&stacks->spans, stacks->buckets.time);
    stacks->top->has_span = false;
    stacks->top->is_hidden = false;
}

/* Ends the activation at this depth, which is not 0, and all above it. */
static inline void unwind(struct stacks *stacks, size_t level)
{
    stacks->entered &= depth(stacks) < level;
    for (; depth(stacks) >= level; stacks->top--)
        end_span(stacks);
}

static inline void enter_routine(struct stacks *stacks, const struct step *step)
{
    stacks->top->routine = step->site;
    stacks->top->midway = false;
    stacks->entered = true;
}

/* The outermost activation goes on at a site, in a routine whose entry the trace has not shown. */
static inline void join_routine_midway(struct stacks *stacks, uint32_t site)
{
    uint32_t known = stacks->sites->all.items[site].outer;
    stacks->top->routine = known == NO_SITE ? site : known;
    stacks->top->midway = true;
}

static inline void activate(struct stacks *stacks, uint32_t node, const struct step *step)
{
    *++stacks->top = (struct activation){
        .node = node,
        .stack_pointer = step->notes.stack_pointer,
        .has_stack_pointer = step->notes.has_stack_pointer,
    };
    enter_routine(stacks, step);
}

/* The depth of the context's newest call that would return to the address, or 0. */
static inline size_t find_call(const struct stacks *stacks, uint64_t address, unsigned slack)
{
    for (size_t level = depth(stacks); level > stacks->context->first; level--)
        if (step_reaches(&stacks->activations[level].call, address, slack))
            return level;
    return 0;
}

/* What the context's last instruction does, given the one before it. */
static inline enum flow pending_flow(const struct context *context)
{
    enum flow flow = context->last.operation.flow;
    if ((flow == FLOW_JUMP || flow == FLOW_RETURN) && context->earlier_traits & TRAIT_LINKS)
        return FLOW_CALL;
    if (flow == FLOW_JUMP && context->earlier_traits & TRAIT_KEEPS_LINK)
        return FLOW_CALL;
    if (flow == FLOW_JUMP && context->earlier_traits & TRAIT_POPS &&
        !step_has(&context->last, TRAIT_DIRECT))
        return FLOW_RETURN;
    return flow;
}

static inline bool was_taken(const struct step *last, const struct step *next)
{
    if (step_has(last, TRAIT_DIRECT))
        return step_targets(last, next->address);
    /* `traceover` leaves out called routines, so any call may seem to be passed over. */
    bool may_pass = step_has(last, TRAIT_CONDITIONAL) || last->operation.flow == FLOW_CALL ||
                    last->operation.flow == FLOW_TRAP;
    return !may_pass || !step_reaches(last, next->address, 0);
}

/* Leaves the handlers that ended before a step, and enters the one that it starts. False if it
 * starts none. */
bool mame_follow_interrupts(struct stacks *stacks, const struct step *step);

/* In a handler: whether the context that it interrupted can go on at this address. */
bool mame_resumes_at(const struct stacks *stacks, uint64_t address);

/* Judges the context's last instruction by the step that follows it there. */
bool mame_follow_transfer(struct stacks *stacks, const struct step *step, struct error *err);

/* Ends the calls whose return addresses a step's stack pointer has passed. False if there are
 * none. */
bool mame_unwind_by_pointer(struct stacks *stacks, const struct step *step);

#endif
