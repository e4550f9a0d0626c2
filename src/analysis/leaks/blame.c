#include "analysis/leaks/blame.h"

#include <string.h>

#define EVENT_LOOP_FRAMES 6

void blame_assign(struct blame_list *list, struct stack_set set, const struct finding *finding,
                  uint32_t line)
{
    const struct held_stack *stacks = list->history->stacks;
    double held = 0;
    for (size_t i = 0; i < set.count; i++)
        held += stacks[set.items[i]].held;
    for (size_t i = 0; i < set.count; i++) {
        const struct held_stack *stack = &stacks[set.items[i]];
        double part = held > 0 ? stack->held / held : 1 / (double)set.count;
        list->shares[set.items[i]] = (struct share){
            .standing = finding->standing,
            .doubt = finding->doubt,
            .blamed = finding->standing == STANDING_LEAK ? line : stack->line,
            .gain = part * finding->gain,
            .late_gain = part * finding->late_gain,
            .growth = part * finding->growth,
        };
    }
}

/* A counting sort, of all stacks or only of those that leak. */
static void sort_by_line(struct blame_list *list, bool only_leaks)
{
    size_t *first = list->first_of_line;
    memset(first, 0, (list->history->line_count + 2) * sizeof *first);
    size_t count = list->history->stack_count;
    for (size_t i = 0; i < count; i++)
        if (!only_leaks || list->shares[i].standing == STANDING_LEAK)
            first[list->shares[i].blamed + 2]++;
    for (size_t line = 0; line < list->history->line_count; line++)
        first[line + 2] += first[line + 1];
    /* Filling a line moves its start up to that of the next, and so into its right place. */
    for (size_t i = 0; i < count; i++)
        if (!only_leaks || list->shares[i].standing == STANDING_LEAK)
            list->order[first[list->shares[i].blamed + 1]++] = (uint32_t)i;
}

struct stack_set blame_stacks(const struct blame_list *list, uint32_t line)
{
    size_t first = list->first_of_line[line];
    return (struct stack_set){list->order + first, list->first_of_line[line + 1] - first};
}

/* The node of the user's only frame in a stack, if many library frames follow it; or NO_NODE. */
static uint32_t find_library_starter(const struct selection *selection, uint32_t node)
{
    uint32_t own = selection_nearest_shown(selection, node);
    if (own == ROOT_NODE || selection_shown_caller(selection, own) != ROOT_NODE)
        return NO_NODE;
    for (size_t i = 0; i < EVENT_LOOP_FRAMES; i++) {
        if (node == own)
            return NO_NODE;
        node = selection->nodes[node].parent;
    }
    return own;
}

/* What the stacks through a node leak, apart from those that are blamed on one line. */
static double other_leaks_below(const struct blame_list *list, uint32_t node, uint32_t line)
{
    const struct history *history = list->history;
    double sum = 0;
    for (size_t i = 0; i < history->stack_count; i++) {
        const struct share *share = &list->shares[i];
        uint32_t own = history->stacks[i].node;
        bool is_below = own >= node && own < history->selection->ends[node];
        if (is_below && share->standing == STANDING_LEAK && share->blamed != line)
            sum += share->growth;
    }
    return sum;
}

/* What a leak holds may have been made by a library's callbacks, as a server's replies are. The
 * only line of the user's above those is `Lwt_main.run`. That is no help beside the larger suspects
 * that run under the same line. */
static void set_loose_ends_aside(struct blame_list *list)
{
    const struct history *history = list->history;
    for (uint32_t line = 0; line < history->line_count; line++) {
        struct stack_set set = blame_stacks(list, line);
        uint32_t event_loop = NO_NODE;
        double growth = 0;
        double under_loop = 0;
        for (size_t i = 0; i < set.count; i++) {
            uint32_t stack = set.items[i];
            uint32_t starter =
                find_library_starter(history->selection, history->stacks[stack].node);
            growth += list->shares[stack].growth;
            if (starter == NO_NODE)
                continue;
            event_loop = starter;
            under_loop += list->shares[stack].growth;
        }
        if (event_loop == NO_NODE || 2 * under_loop <= growth)
            continue;
        if (other_leaks_below(list, event_loop, line) <= growth)
            continue;
        for (size_t i = 0; i < set.count; i++) {
            list->shares[set.items[i]].standing = STANDING_DOUBTFUL;
            list->shares[set.items[i]].doubt = UNDECIDED_LOOSE_ENDS;
        }
    }
}

bool blame_find(struct blame_list *list, const struct history *history, struct error *err)
{
    *list = (struct blame_list){.history = history};
    list->shares = array_new(history->stack_count, sizeof *list->shares);
    list->order = array_new(history->stack_count, sizeof *list->order);
    list->first_of_line = array_new(history->line_count + 2, sizeof *list->first_of_line);
    if (!list->shares || !list->order || !list->first_of_line)
        return error_memory(err);
    for (size_t i = 0; i < history->stack_count; i++)
        list->shares[i].blamed = history->stacks[i].line;
    sort_by_line(list, false);

    /* Each line keeps its own share of its unjudged blocks, so the whole is a sum of curves. */
    curve_make(&list->whole, history, (struct stack_set){0}, &history->collections.all);
    for (uint32_t line = 0; line < history->line_count; line++) {
        struct stack_set set = blame_stacks(list, line);
        if (set.count == 0)
            continue;
        struct curve curve;
        curve_make(&curve, history, set, &history->collections.all);
        curve_add(&list->whole, &curve);
    }

    for (uint32_t line = 0; line < history->line_count; line++) {
        struct stack_set set = blame_stacks(list, line);
        if (set.count == 0)
            continue;
        struct finding finding = finding_of_stacks(history, set, &list->whole);
        blame_assign(list, set, &finding, line);
        if (!callers_tell_apart(list, set, finding, line))
            return error_memory(err);
    }
    if (!meeting_gather(list))
        return error_memory(err);
    sort_by_line(list, true);
    set_loose_ends_aside(list);
    sort_by_line(list, true);
    return true;
}

void blame_sort_leaks(struct blame_list *list)
{
    sort_by_line(list, true);
}

void blame_free(struct blame_list *list)
{
    free(list->shares);
    free(list->order);
    free(list->first_of_line);
}
