/* Expands a loop line into a walk over the addresses that it may hide. The walk follows their
 * branches, calls and returns, and steers so as to arrive at the next printed line on time. */
#include "config.h"

#include "read/mame/loops.h"

#define CANDIDATE_LIMIT (WINDOW_SIZE / 2)
#define WALK_LIMIT 256 /* steps; those of a longer run each stand for several instructions */
#define LOOP_TURNS 16  /* how often a backward branch is taken for each time that it is not */

typedef uint32_t candidate_set; /* a bit for each */

struct candidate {
    struct step step;
    uint32_t call; /* the one that would return here, or NO_SITE */
    candidate_set successors;
    unsigned visits;
};

struct walk {
    const struct sites *sites;
    struct candidate candidates[CANDIDATE_LIMIT + 1]; /* the newest first; then the last printed */
    unsigned count;
    candidate_set all, handlers;
    candidate_set lasting;             /* those from which a walk can go on for ever */
    candidate_set on_time[WALK_LIMIT]; /* those that can be followed by just so many more */
};

static candidate_set only(unsigned index)
{
    return (candidate_set)1 << index;
}

static unsigned first_of(candidate_set set)
{
    return __builtin_ctz(set);
}

void mame_window_add(struct loop_window *window, const struct step *steps, size_t count)
{
    for (size_t i = count > WINDOW_SIZE ? count - WINDOW_SIZE : 0; i < count; i++)
        window->steps[(window->printed + i) % WINDOW_SIZE] = steps[i];
    window->printed += count;
}

static size_t window_count(const struct loop_window *window)
{
    return window->printed < WINDOW_SIZE ? (size_t)window->printed : WINDOW_SIZE;
}

/* The newest has age 0. */
static const struct step *window_step(const struct loop_window *window, size_t age)
{
    return &window->steps[(window->printed - 1 - age) % WINDOW_SIZE];
}

static candidate_set candidates_at(const struct walk *walk, uint32_t site)
{
    for (unsigned i = 0; i < walk->count; i++)
        if (walk->candidates[i].step.site == site)
            return only(i);
    return 0;
}

static struct candidate as_candidate(const struct sites *sites, const struct step *step)
{
    return (struct candidate){.step = *step, .call = mame_sites_call_before(sites, step->address)};
}

static void add_candidate(struct walk *walk, const struct step *step)
{
    walk->all |= only(walk->count);
    if (walk->sites->all.items[step->site].is_handler)
        walk->handlers |= only(walk->count);
    walk->candidates[walk->count++] = as_candidate(walk->sites, step);
}

static void find_candidates(struct walk *walk, const struct loop_window *window)
{
    size_t count = window_count(window);
    for (size_t age = 0; age < count; age++) {
        const struct step *step = window_step(window, age);
        size_t older = age + 1;
        while (older < count && window_step(window, older)->site != step->site)
            older++;
        if (older < count && !candidates_at(walk, step->site))
            add_candidate(walk, step);
    }
}

/* A halted Z80 logs the line after `halt` again and again, until an interrupt. */
static bool is_halted(const struct loop_window *window)
{
    size_t age = 0, count = window_count(window);
    while (age < count && window_step(window, age)->site == window_step(window, 0)->site)
        age++;
    return age > 1 && age < count && window_step(window, age)->operation.flow == FLOW_WAIT;
}

/* Whether one instruction can follow another, by their text. */
static bool may_follow(const struct sites *sites, const struct step *from,
                       const struct candidate *to)
{
    bool indirect_jump = from->operation.flow == FLOW_JUMP && !step_has(from, TRAIT_DIRECT);
    return ((step_returns(from) || indirect_jump) && to->call != NO_SITE) ||
           mame_sites_leads_to(sites, from, to->step.address);
}

/* Whether a return would land after a call that is known to enter another routine. */
static bool returns_astray(const struct sites *sites, const struct step *from,
                           const struct candidate *to)
{
    if (!step_returns(from) || to->call == NO_SITE || step_reaches(from, to->step.address, 0))
        return false;
    uint32_t callee = sites->all.items[to->call].callee;
    uint32_t routine = sites->all.items[from->site].routine;
    return callee != NO_SITE && routine != NO_SITE && callee != routine;
}

static candidate_set find_successors(const struct walk *walk, const struct loop_window *window,
                                     const struct step *from)
{
    candidate_set set = 0;
    for (unsigned i = 0; i < walk->count; i++)
        if (may_follow(walk->sites, from, &walk->candidates[i]) &&
            !returns_astray(walk->sites, from, &walk->candidates[i]))
            set |= only(i);
    for (size_t age = 1; age < window_count(window); age++) {
        const struct step *next = window_step(window, age - 1);
        if (window_step(window, age)->site == from->site && !next->notes.after_gap)
            set |= candidates_at(walk, next->site) & ~walk->handlers;
    }
    return set;
}

static candidate_set find_reachable(const struct walk *walk)
{
    const struct candidate *last = &walk->candidates[walk->count];
    if (last->step.operation.flow == FLOW_RESUME)
        return walk->all;
    candidate_set reached = last->successors | walk->handlers;
    for (candidate_set done = 0; reached & ~done;) {
        unsigned index = first_of(reached & ~done);
        done |= only(index);
        reached |= walk->candidates[index].successors;
    }
    return reached;
}

static bool goes_anywhere(const struct step *step)
{
    enum flow flow = step->operation.flow;
    return flow != FLOW_PLAIN && flow != FLOW_WAIT && flow != FLOW_RETURN &&
           !step_has(step, TRAIT_DIRECT);
}

/* Those that can be the last before `next`. */
static candidate_set find_exits(const struct walk *walk, const struct step *next)
{
    if (!next || walk->sites->all.items[next->site].is_handler)
        return walk->all;
    struct candidate after = as_candidate(walk->sites, next);
    candidate_set reached = find_reachable(walk), sure = 0, possible = 0;
    for (unsigned i = 0; i < walk->count; i++) {
        const struct step *step = &walk->candidates[i].step;
        if (may_follow(walk->sites, step, &after))
            sure |= only(i);
        else if (goes_anywhere(step) && reached & only(i))
            possible |= only(i);
    }
    return sure ? sure : possible;
}

static candidate_set predecessors(const struct walk *walk, candidate_set set)
{
    candidate_set found = 0;
    for (unsigned i = 0; i < walk->count; i++)
        found |= (candidate_set)((walk->candidates[i].successors & set) != 0) << i;
    return found;
}

/* Works back from the end. Returns how many steps the walk has. */
static unsigned plan(struct walk *walk, uint64_t hidden, const struct step *next)
{
    walk->lasting = walk->all;
    for (unsigned i = 0; i < walk->count; i++)
        walk->lasting = predecessors(walk, walk->lasting);

    unsigned length = hidden < WALK_LIMIT ? (unsigned)hidden : WALK_LIMIT;
    walk->on_time[0] = find_exits(walk, next);
    for (unsigned left = 1; left < length; left++)
        walk->on_time[left] = predecessors(walk, walk->on_time[left - 1]);

    /* A shortened walk may as well have a length that fits. */
    candidate_set starts = walk->candidates[walk->count].successors;
    for (unsigned fit = length; length < hidden && fit > length - CANDIDATE_LIMIT; fit--)
        if (walk->on_time[fit - 1] & starts)
            return fit;
    return length;
}

/* The part of a set that is in another, unless that is nothing. */
static candidate_set prefer(candidate_set set, candidate_set better)
{
    return set & better ? set & better : set;
}

/* The ways on from a return are narrowed to the one that the stack has, if it is hidden. */
static candidate_set ways_on(const struct walk *walk, const struct candidate *from,
                             const struct stacks *stacks)
{
    if (!step_returns(&from->step))
        return from->successors;
    candidate_set set = 0;
    for (unsigned i = 0; i < walk->count; i++) {
        uint64_t address = walk->candidates[i].step.address;
        if (mame_stacks_returns_to(stacks, address))
            set |= only(i);
        else if (step_has(&from->step, TRAIT_CONDITIONAL) && step_reaches(&from->step, address, 0))
            set |= only(i) & from->successors;
    }
    return set ? set : from->successors;
}

/* Ways are taken in turn, except that a branch mostly goes back if it can. */
static unsigned choose(const struct walk *walk, struct candidate *from, candidate_set ways)
{
    if (!(ways & (ways - 1)))
        return first_of(ways);
    unsigned visit = from->visits++;
    if (step_has(&from->step, TRAIT_DIRECT) && from->step.operation.target <= from->step.address) {
        candidate_set back = 0;
        for (unsigned i = 0; i < walk->count; i++)
            if (step_targets(&from->step, walk->candidates[i].step.address))
                back = only(i);
        return first_of(prefer(ways, (visit + 1) % LOOP_TURNS ? back : ~back));
    }
    for (unsigned skip = visit % __builtin_popcount(ways); skip; skip--)
        ways &= ways - 1;
    return first_of(ways);
}

static struct candidate *advance(struct walk *walk, struct candidate *from, unsigned left,
                                 const struct stacks *stacks)
{
    candidate_set on_time = walk->on_time[left];
    candidate_set ways = ways_on(walk, from, stacks);
    if (!(ways & on_time) && walk->handlers & on_time)
        ways = walk->handlers; /* the run ends inside a handler */
    if (!ways)
        ways = prefer(walk->all, walk->lasting);
    ways = ways & on_time ? ways & on_time : prefer(ways, walk->lasting);
    return &walk->candidates[choose(walk, from, ways)];
}

/* One of `parts` near-equal shares, which add up to the whole. */
static uint64_t share(uint64_t whole, unsigned index, unsigned parts)
{
    return whole * (index + 1) / parts - whole * index / parts;
}

static bool take_walk(struct walk *walk, unsigned length, const struct step *loop,
                      struct stacks *stacks, struct error *err)
{
    struct candidate *at = &walk->candidates[walk->count];
    for (unsigned i = 0; i < length; i++) {
        at = advance(walk, at, length - 1 - i, stacks);
        struct step step = {
            .site = at->step.site,
            .address = at->step.address,
            .operation = at->step.operation,
            .cycles = (uint32_t)share(loop->cycles, i, length),
            .notes = {.after_gap = true, .guessed = true},
        };
        if (!mame_stacks_step(stacks, &step, share(loop->hidden, i, length), err))
            return false;
    }
    return true;
}

/* Links the candidates to their successors. `last` comes before the walk, and stands in for the
 * candidates if there are none. */
static void chart(struct walk *walk, const struct loop_window *window, const struct step *last)
{
    if (!walk->count)
        add_candidate(walk, last);
    walk->candidates[walk->count].step = *last;
    for (unsigned i = 0; i <= walk->count; i++)
        walk->candidates[i].successors = find_successors(walk, window, &walk->candidates[i].step);
}

bool mame_expand_loop(const struct loop_window *window, const struct step *loop,
                      const struct step *next, struct sites *sites, struct stacks *stacks,
                      struct error *err)
{
    struct walk walk = {.sites = sites};
    struct step last = window->printed ? *window_step(window, 0) : *next;
    find_candidates(&walk, window);
    bool repeats = walk.count;
    if (!repeats && loop->hidden == 1 && window->printed < WINDOW_SIZE - 1) {
        /* MAME's window starts out full of zeros, which hides address 0. */
        last = (struct step){.site = mame_sites_add(sites, 0, err)};
        if (last.site == NO_SITE)
            return false;
    }
    if (is_halted(window) && !walk.handlers)
        walk = (struct walk){.sites = sites};
    chart(&walk, window, &last);

    /* A program that idles in a loop shows its handlers nowhere else. */
    if (repeats && next && !find_exits(&walk, next))
        sites->all.items[next->site].is_handler = true;
    return take_walk(&walk, plan(&walk, loop->hidden, next), loop, stacks, err);
}
