/* Tells apart the callers of one line. Take a parser that serves a leak and a cache:
 *
 *     codec.ml:4  <  main.ml:15     keeps growing
 *     codec.ml:4  <  main.ml:22     full after a quarter of the run
 *
 * The stacks are followed outwards until they fork, and each branch is judged by itself. If some
 * leak and others have settled, the leak is put down to the line at which its branch begins: here
 * main.ml:15. If all leak, the line that they share stays to blame. The branches of a line that
 * does not leak are judged too, since the noise of a large cache can hide a small leak. */
#include "analysis/leaks/blame.h"

#include <math.h>

#define MOST_CALLERS 12
/* Snapshots have thousands of tiny branches, and garbage makes some of them rise by chance. */
#define LEAST_BRANCH 0.005 /* of the heap */
#define MOST_OF 0.75

/* A place in a stack, on the way outwards. */
struct walker {
    uint32_t stack;
    uint32_t node, step; /* the step is an index into selection.steps */
    uint32_t line;       /* GROUP_END past the outermost */
};

/* A run of walkers, and the same run of the line's set. */
struct branch {
    size_t first, count;
    uint32_t line; /* to blame if it leaks */
    size_t depth;
    struct finding finding;
};

typedef ARRAY(struct branch) branch_list;

struct walk {
    struct blame_list *list;
    struct stack_set set;
    struct walker *walkers;
    double least_held;
    branch_list pending;
    branch_list forks; /* of the branch at hand */
};

static void enter_node(const struct selection *selection, struct walker *walker, uint32_t node)
{
    walker->node = node;
    walker->step = selection_steps(selection, node).first;
    walker->line = node == ROOT_NODE ? GROUP_END : selection->steps[walker->step].group;
}

static void step_outwards(const struct selection *selection, struct walker *walker)
{
    if (walker->node == ROOT_NODE)
        return;
    walker->step++;
    if (walker->step < selection_steps(selection, walker->node).end)
        walker->line = selection->steps[walker->step].group;
    else
        enter_node(selection, walker, selection_shown_caller(selection, walker->node));
}

static int by_line(const void *left, const void *right)
{
    const struct walker *a = left;
    const struct walker *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->stack > b->stack) - (a->stack < b->stack);
}

static struct stack_set stacks_of(const struct walk *walk, const struct branch *branch)
{
    return (struct stack_set){walk->set.items + branch->first, branch->count};
}

static double held_by(const struct history *history, struct stack_set set)
{
    double held = 0;
    for (size_t i = 0; i < set.count; i++)
        held += history->stacks[set.items[i]].held;
    return held;
}

/* Moves a branch one caller outwards, and lists the parts of it that hold enough to be judged. */
static bool list_forks(struct walk *walk, const struct branch *branch)
{
    const struct history *history = walk->list->history;
    struct walker *walkers = walk->walkers + branch->first;
    bool differ = false;
    for (size_t i = 0; i < branch->count; i++) {
        step_outwards(history->selection, &walkers[i]);
        differ |= walkers[i].line != walkers[0].line;
    }
    if (differ)
        qsort(walkers, branch->count, sizeof *walkers, by_line);
    for (size_t i = 0; i < branch->count; i++)
        walk->set.items[branch->first + i] = walkers[i].stack;

    walk->forks.count = 0;
    for (size_t start = 0, end = 0; start < branch->count; start = end) {
        while (end < branch->count && walkers[end].line == walkers[start].line)
            end++;
        struct branch fork = {
            .first = branch->first + start,
            .count = end - start,
            .line = walkers[start].line == GROUP_END ? branch->line : walkers[start].line,
            .depth = branch->depth + 1,
        };
        if (held_by(history, stacks_of(walk, &fork)) < walk->least_held)
            continue;
        if (!array_push(&walk->forks, fork))
            return false;
    }
    return true;
}

/* Leaves in `forks` the branches at the next real fork, or none. Callers that hold next to nothing
 * make no fork, and keep the finding that they have. */
static bool find_fork(struct walk *walk, struct branch branch)
{
    const struct history *history = walk->list->history;
    while (branch.depth < MOST_CALLERS) {
        double held = held_by(history, stacks_of(walk, &branch));
        if (!list_forks(walk, &branch))
            return false;
        if (walk->forks.count != 1)
            return true;
        branch = walk->forks.items[0];
        if (held - held_by(history, stacks_of(walk, &branch)) >= walk->least_held)
            return true;
    }
    walk->forks.count = 0;
    return true;
}

static bool blame_branch(struct walk *walk, const struct branch *branch)
{
    blame_assign(walk->list, stacks_of(walk, branch), &branch->finding, branch->line);
    return array_push(&walk->pending, *branch);
}

/* The branch leaks as a whole. Lets off the forks that have settled, if the rest is the leak. */
static bool let_off_settled(struct walk *walk, const struct branch *branch)
{
    struct blame_list *list = walk->list;
    const struct finding *whole = &branch->finding;
    double settled = 0;
    double leaked = 0;
    size_t start = SIZE_MAX;
    for (size_t i = 0; i < walk->forks.count; i++) {
        const struct finding *finding = &walk->forks.items[i].finding;
        if (finding->standing == STANDING_SETTLED)
            settled += finding->gain;
        if (finding->standing != STANDING_LEAK)
            continue;
        leaked += finding->growth;
        if (finding->start < start)
            start = finding->start;
    }
    if (settled < fmax(list->history->least, whole->gain / 20))
        return true;
    if (leaked < MOST_OF * (whole->gain - settled))
        return true;
    /* One leak may pass from caller to caller, and then each but the last seems to have settled. */
    if (start > whole->start + list->history->clock.count / 6)
        return true;

    struct finding rest = {.standing = STANDING_THIN};
    blame_assign(list, stacks_of(walk, branch), &rest, branch->line);
    for (size_t i = 0; i < walk->forks.count; i++)
        if (!blame_branch(walk, &walk->forks.items[i]))
            return false;
    return true;
}

/* The branch does not leak as a whole. A fork does only if the whole has room for its growth: in a
 * full cache, one caller's entries may be driving out another's. */
static bool find_hidden_leaks(struct walk *walk, const struct branch *branch)
{
    const struct history *history = walk->list->history;
    struct curve curve;
    curve_make(&curve, history, stacks_of(walk, branch), &history->collections.all);
    size_t last = curve.count - 1;
    for (size_t i = 0; i < walk->forks.count; i++) {
        const struct branch *fork = &walk->forks.items[i];
        const struct finding *finding = &fork->finding;
        if (finding->standing != STANDING_LEAK) {
            if (!array_push(&walk->pending, *fork))
                return false;
            continue;
        }
        double room = curve.levels[last] - curve.levels[finding->start];
        bool starts_early = 5 * finding->start < last;
        if ((starts_early || room >= finding->growth / 2) && !blame_branch(walk, fork))
            return false;
    }
    return true;
}

static bool follow_branches(struct walk *walk)
{
    const struct history *history = walk->list->history;
    while (walk->pending.count > 0) {
        struct branch branch = walk->pending.items[--walk->pending.count];
        if (!find_fork(walk, branch))
            return false;
        if (walk->forks.count == 0)
            continue;
        for (size_t i = 0; i < walk->forks.count; i++) {
            struct branch *fork = &walk->forks.items[i];
            fork->finding = finding_of_stacks(history, stacks_of(walk, fork), &walk->list->whole);
        }
        bool leaks = branch.finding.standing == STANDING_LEAK;
        if (leaks && !let_off_settled(walk, &branch))
            return false;
        if (!leaks && !find_hidden_leaks(walk, &branch))
            return false;
    }
    return true;
}

bool callers_tell_apart(struct blame_list *list, struct stack_set set, struct finding finding,
                        uint32_t line)
{
    const struct history *history = list->history;
    const struct selection *selection = history->selection;
    double held = held_by(history, set);
    struct walk walk = {.list = list, .set = set, .least_held = history->least};
    if (!history->is_trace)
        walk.least_held =
            fmax(history->least, LEAST_BRANCH * curve_peak(&list->whole, list->whole.count - 1));
    if (set.count < 2 || held < 2 * walk.least_held)
        return true;

    walk.walkers = array_new(set.count, sizeof *walk.walkers);
    if (!walk.walkers)
        return false;
    for (size_t i = 0; i < set.count; i++) {
        uint32_t node = history->stacks[set.items[i]].node;
        walk.walkers[i].stack = set.items[i];
        enter_node(selection, &walk.walkers[i], selection_nearest_shown(selection, node));
    }
    struct branch trunk = {.count = set.count, .line = line, .finding = finding};
    bool ok = array_push(&walk.pending, trunk) && follow_branches(&walk);
    free(walk.walkers);
    array_free(&walk.pending);
    array_free(&walk.forks);
    return ok;
}
