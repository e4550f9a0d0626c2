/* Gathers growth that is spread over many lines at the line where their stacks meet:
 *
 *     rules.ml:2    <  cache.ml:30  <  main.ml:9      +1 MB
 *     rules.ml:3    <  cache.ml:30  <  main.ml:9      +1 MB
 *     ... and a hundred more
 *
 * That is one leak, at cache.ml:30. Two kinds of pool are tried. A crowd is many lines of which
 * none stands out, even if each is a leak by itself. After that come the lines that are too thin to
 * be judged, however few. The pool's line is the one with the least growth among those that most of
 * the pool passes through, which is the innermost. */
#include "analysis/leaks/blame.h"

#include <math.h>
#include <string.h>

#define CROWD 16 /* no line of a crowd has more than this fraction of its growth */
#define COVERAGE (2 / 3.0)
#define MOST_ROUNDS 8
#define LEAST_THIN_POOL 0.1 /* of the other leaks: a smaller one is only their loose ends */

enum pool_kind {
    POOL_CROWD,
    POOL_THIN,
};

struct line_facts {
    double growth;          /* of the stacks that are blamed on it */
    double through;         /* of the pool's stacks that pass through it */
    uint32_t covered_until; /* nodes before this are inside one that was counted */
    uint64_t place;         /* where it first occurs in the tree; more is further in */
};

struct meeting {
    struct blame_list *list;
    struct line_facts *lines;
    double *growths; /* scratch, for each line */
    double *sums;    /* for each node, and one more: the pool's growth in the nodes before it */
    bool *is_pooled; /* for each stack */
    bool *is_tried;  /* likewise */
    struct stack_set below; /* the stacks that pass through the chosen line */
};

static double growth_of(const struct share *share)
{
    return share->late_gain > 0 ? share->late_gain : 0;
}

static bool is_open(const struct share *share)
{
    return share->standing != STANDING_SETTLED;
}

static int largest_first(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a < b) - (a > b);
}

static void add_up_lines(struct meeting *meeting)
{
    const struct blame_list *list = meeting->list;
    memset(meeting->lines, 0, list->history->line_count * sizeof *meeting->lines);
    for (size_t i = 0; i < list->history->stack_count; i++) {
        const struct share *share = &list->shares[i];
        if (is_open(share) && !meeting->is_tried[i])
            meeting->lines[share->blamed].growth += growth_of(share);
    }
}

/* The growth of the largest line that does not stand out from those below it; 0 if all do. */
static double find_top_of_crowd(struct meeting *meeting)
{
    size_t count = 0;
    double rest = 0;
    for (size_t i = 0; i < meeting->list->history->line_count; i++) {
        if (meeting->lines[i].growth <= 0)
            continue;
        meeting->growths[count++] = meeting->lines[i].growth;
        rest += meeting->lines[i].growth;
    }
    qsort(meeting->growths, count, sizeof *meeting->growths, largest_first);
    for (size_t i = 0; i + CROWD < count; i++) {
        if (meeting->growths[i] * CROWD < rest)
            return meeting->growths[i];
        rest -= meeting->growths[i];
    }
    return 0;
}

/* Returns the pool's growth. */
static double choose_pool(struct meeting *meeting, enum pool_kind kind)
{
    const struct blame_list *list = meeting->list;
    const struct history *history = list->history;
    add_up_lines(meeting);
    double top = kind == POOL_CROWD ? find_top_of_crowd(meeting) : 0;
    double growth = 0;
    for (size_t i = 0; i < history->stack_count; i++) {
        const struct share *share = &list->shares[i];
        bool fits = share->standing == STANDING_THIN;
        if (kind == POOL_CROWD)
            fits = is_open(share) && meeting->lines[share->blamed].growth <= top;
        meeting->is_pooled[i] = fits && !share->is_gathered && !meeting->is_tried[i];
        if (meeting->is_pooled[i])
            growth += growth_of(share);
    }
    return growth;
}

/* A line that recurs in a stack counts at its outermost place, whose subtree has the others. */
static void add_up_callers(struct meeting *meeting)
{
    const struct history *history = meeting->list->history;
    const struct selection *selection = history->selection;
    double *sums = meeting->sums;
    size_t next = 0;
    for (uint32_t node = 0; node < selection->node_count; node++) {
        sums[node + 1] = sums[node];
        if (next == history->stack_count || history->stacks[next].node != node)
            continue;
        if (meeting->is_pooled[next])
            sums[node + 1] += growth_of(&meeting->list->shares[next]);
        next++;
    }

    uint32_t node = ROOT_NODE + 1;
    while (node < selection->node_count) {
        uint32_t end = selection->ends[node];
        if (sums[end] == sums[node]) {
            node = end;
            continue;
        }
        struct step_run run = selection_steps(selection, node);
        for (uint32_t i = run.first; i < run.end; i++) {
            struct line_facts *line = &meeting->lines[selection->steps[i].group];
            if (node < line->covered_until)
                continue;
            if (line->through == 0)
                line->place = (uint64_t)node << 32 | (run.end - i);
            line->through += sums[end] - sums[node];
            line->covered_until = end;
        }
        node++;
    }
}

/* NO_GROUP if the pool's stacks have no line of the user's code. */
static uint32_t choose_line(const struct meeting *meeting)
{
    const struct line_facts *lines = meeting->lines;
    size_t count = meeting->list->history->line_count;
    double most = 0;
    for (size_t i = GROUP_UNKNOWN + 1; i < count; i++)
        most = fmax(most, lines[i].through);
    uint32_t best = NO_GROUP;
    for (uint32_t i = GROUP_UNKNOWN + 1; most > 0 && i < count; i++) {
        if (lines[i].through < COVERAGE * most)
            continue;
        if (best == NO_GROUP) {
            best = i;
            continue;
        }
        double lead = lines[best].through - lines[i].through;
        bool is_tie = fabs(lead) < most * 1e-9;
        if (is_tie ? lines[i].place > lines[best].place : lead > 0)
            best = i;
    }
    return best;
}

static bool has_line(const struct selection *selection, uint32_t node, uint32_t line)
{
    struct step_run run = selection_steps(selection, node);
    for (uint32_t i = run.first; i < run.end; i++)
        if (selection->steps[i].group == line)
            return true;
    return false;
}

/* Lists the open stacks that pass through a line, with those of the pool first. Returns how many
 * those are. */
static size_t list_below(struct meeting *meeting, uint32_t line)
{
    const struct history *history = meeting->list->history;
    const struct selection *selection = history->selection;
    struct stack_set *below = &meeting->below;
    size_t pooled = 0;
    below->count = 0;
    uint32_t covered_until = 0;
    uint32_t node = ROOT_NODE;
    for (uint32_t i = 0; i < history->stack_count; i++) {
        /* Go down to the stack, past the subtrees that do not hold it. */
        while (node <= history->stacks[i].node) {
            if (selection->ends[node] <= history->stacks[i].node) {
                node = selection->ends[node];
                continue;
            }
            if (has_line(selection, node, line)) {
                covered_until = selection->ends[node];
                node = covered_until;
            } else {
                node++;
            }
        }
        if (history->stacks[i].node >= covered_until || !is_open(&meeting->list->shares[i]))
            continue;
        below->items[below->count++] = i;
        if (meeting->is_pooled[i]) {
            below->items[below->count - 1] = below->items[pooled];
            below->items[pooled++] = i;
        }
    }
    return pooled;
}

/* Whether the pool below the chosen line is still many lines. */
static bool is_crowd(struct meeting *meeting, struct stack_set pool)
{
    const struct blame_list *list = meeting->list;
    memset(meeting->growths, 0, list->history->line_count * sizeof *meeting->growths);
    double all = 0;
    double most = 0;
    for (size_t i = 0; i < pool.count; i++) {
        const struct share *share = &list->shares[pool.items[i]];
        meeting->growths[share->blamed] += growth_of(share);
        all += growth_of(share);
        most = fmax(most, meeting->growths[share->blamed]);
    }
    return most * CROWD / 2 < all;
}

/* A crowd takes in the larger lines among it, and crowds that were gathered further in. */
static struct stack_set widen_crowd(struct meeting *meeting, struct stack_set pool, double growth)
{
    for (size_t i = pool.count; i < meeting->below.count; i++) {
        uint32_t stack = meeting->below.items[i];
        const struct share *share = &meeting->list->shares[stack];
        double largest = share->is_gathered ? 5 * growth : growth / 3;
        if (meeting->lines[share->blamed].growth < largest)
            pool.items[pool.count++] = stack;
    }
    return pool;
}

static double sum_of_leaks(const struct blame_list *list)
{
    double sum = 0;
    for (size_t i = 0; i < list->history->stack_count; i++)
        if (list->shares[i].standing == STANDING_LEAK)
            sum += list->shares[i].growth;
    return sum;
}

/* False when no pool of this kind is left. */
static bool try_pool(struct meeting *meeting, enum pool_kind kind)
{
    struct blame_list *list = meeting->list;
    const struct history *history = list->history;
    if (choose_pool(meeting, kind) < history->least / 2)
        return false;
    add_up_callers(meeting);
    uint32_t line = choose_line(meeting);
    if (line == NO_GROUP)
        return false;
    struct stack_set pool = {meeting->below.items, list_below(meeting, line)};

    struct finding finding = finding_of_stacks(history, pool, &list->whole);
    bool is_one_leak = finding.standing == STANDING_LEAK;
    if (is_one_leak && kind == POOL_CROWD)
        is_one_leak = is_crowd(meeting, pool);
    bool has_own_leak = false;
    for (size_t i = 0; i < pool.count; i++)
        if (list->shares[pool.items[i]].standing == STANDING_LEAK)
            has_own_leak = true;
    if (is_one_leak && !has_own_leak)
        is_one_leak = finding.growth >= LEAST_THIN_POOL * sum_of_leaks(list);
    if (!is_one_leak) {
        for (size_t i = 0; i < pool.count; i++)
            meeting->is_tried[pool.items[i]] = true;
        return true;
    }

    if (kind == POOL_CROWD) {
        struct stack_set wider = widen_crowd(meeting, pool, finding.late_gain);
        struct finding of_wider = finding_of_stacks(history, wider, &list->whole);
        if (of_wider.standing == STANDING_LEAK) {
            pool = wider;
            finding = of_wider;
        }
    }
    blame_assign(list, pool, &finding, line);
    for (size_t i = 0; i < pool.count; i++)
        list->shares[pool.items[i]].is_gathered = true;
    return true;
}

static void try_pools(struct meeting *meeting, enum pool_kind kind)
{
    memset(meeting->is_tried, 0, meeting->list->history->stack_count * sizeof *meeting->is_tried);
    for (size_t round = 0; round < MOST_ROUNDS; round++)
        if (!try_pool(meeting, kind))
            return;
}

bool meeting_gather(struct blame_list *list)
{
    const struct history *history = list->history;
    struct meeting meeting = {
        .list = list,
        .lines = array_new(history->line_count, sizeof *meeting.lines),
        .growths = array_new(history->line_count, sizeof *meeting.growths),
        .sums = array_new((size_t)history->selection->node_count + 1, sizeof *meeting.sums),
        .is_pooled = array_new(history->stack_count, sizeof *meeting.is_pooled),
        .is_tried = array_new(history->stack_count, sizeof *meeting.is_tried),
        .below.items = array_new(history->stack_count, sizeof *meeting.below.items),
    };
    bool ok = meeting.lines && meeting.growths && meeting.sums && meeting.is_pooled &&
              meeting.is_tried && meeting.below.items;
    if (ok) {
        try_pools(&meeting, POOL_CROWD);
        try_pools(&meeting, POOL_THIN);
    }
    free(meeting.lines);
    free(meeting.growths);
    free(meeting.sums);
    free(meeting.is_pooled);
    free(meeting.is_tried);
    free(meeting.below.items);
    return ok;
}
