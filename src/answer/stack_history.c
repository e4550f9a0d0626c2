#include "answer/stack_history.h"

#include <assert.h>

#include "answer/stack_lister.h"
#include "base/cancel.h"
#include "query/plan.h"
#include "query/sums.h"

#define WORD_BITS 64

struct gains {
    int64_t raw[STACK_HISTORY_METRIC_LIMIT];
};

struct replay {
    const struct stack_history *history;
    struct plan plans[STACK_HISTORY_METRIC_LIMIT]; /* one for each metric */
    size_t plan_count;
    const struct side *side; /* the first plan's; all select the same stacks */
    struct stack_lister lister;
    uint32_t *number_of_node;  /* its stack's number plus 1; 0 until it is introduced */
    ARRAY(struct gains) gains; /* by stack, in the stretch at hand */
    uint64_t *marks;           /* a bit for each node that is to be visited */
    size_t metric;             /* whose changes are being read */
};

static void mark(struct replay *replay, uint32_t node)
{
    replay->marks[node / WORD_BITS] |= UINT64_C(1) << node % WORD_BITS;
}

typedef bool node_visitor(struct replay *replay, uint32_t node, struct error *err);

/* In preorder. It clears the marks. */
static bool visit_marked(struct replay *replay, node_visitor *visit, struct error *err)
{
    for (uint32_t word = 0; word <= replay->side->selection.node_count / WORD_BITS; word++) {
        uint64_t bits = replay->marks[word];
        if (!bits)
            continue;
        if (!cancel_check(err))
            return false;
        replay->marks[word] = 0;
        for (; bits; bits &= bits - 1)
            if (!visit(replay, word * WORD_BITS + __builtin_ctzll(bits), err))
                return false;
    }
    return true;
}

/* One metric's changes after one tick, up to and including another. */
static struct term term_between(struct replay *replay, size_t metric, int64_t after, int64_t last)
{
    struct plan *plan = &replay->plans[metric];
    plan->sides[SIDE_MAIN].from_tick = after;
    plan->sides[SIDE_MAIN].tick = last;
    return plan_side_term(plan, SIDE_MAIN);
}

/* ---- Introducing the stacks ---- */

static bool introduce_if_selected(struct replay *replay, uint32_t node, struct error *err)
{
    if (!drilldown_selects(&replay->side->drilldown, node))
        return true;
    if (!array_push(&replay->gains, (struct gains){{0}}))
        return error_memory(err);
    replay->number_of_node[node] = replay->gains.count;
    struct stack stack;
    if (!stack_lister_list(&replay->lister, node, &stack, err))
        return false;
    return replay->history->introduce(replay->history->context, &stack, err);
}

/* Those that have a value at the last tick. If a metric is a running total, that is as good as all
 * that ever change. */
static bool introduce_lasting_stacks(struct replay *replay, struct error *err)
{
    const struct stack_history *history = replay->history;
    for (size_t metric = 0; metric < history->metric_count; metric++) {
        struct term term =
            term_between(replay, metric, -1, history->ticks[history->tick_count - 1]);
        int64_t *values = term_values(&term, err);
        if (!values)
            return false;
        for (uint32_t node = 0; node < replay->side->selection.node_count; node++)
            if (values[node] != 0)
                mark(replay, node);
        free(values);
    }
    return visit_marked(replay, introduce_if_selected, err);
}

/* ---- The stretches ---- */

static bool add_changes(void *context, const struct change *changes, size_t count,
                        struct error *err)
{
    struct replay *replay = context;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = changes[i].node;
        if (!replay->number_of_node[node] && !introduce_if_selected(replay, node, err))
            return false;
        uint32_t number = replay->number_of_node[node];
        if (!number)
            continue;
        replay->gains.items[number - 1].raw[replay->metric] += changes[i].delta;
        mark(replay, node);
    }
    return true;
}

static bool report_gains(struct replay *replay, uint32_t node, struct error *err)
{
    const struct stack_history *history = replay->history;
    size_t stack = replay->number_of_node[node] - 1;
    struct gains *gains = &replay->gains.items[stack];
    int64_t scaled[STACK_HISTORY_METRIC_LIMIT] = {0};
    bool any = false;
    for (size_t i = 0; i < history->metric_count; i++) {
        scaled[i] = metric_scale(replay->plans[i].sides[SIDE_MAIN].metric, gains->raw[i]);
        if (scaled[i] != 0)
            any = true;
    }
    *gains = (struct gains){{0}};
    if (!any)
        return true;
    return history->change(history->context, stack, scaled, err);
}

static bool replay_stretch(struct replay *replay, size_t stretch, struct error *err)
{
    const struct stack_history *history = replay->history;
    int64_t after = stretch > 0 ? history->ticks[stretch - 1] : -1;
    for (replay->metric = 0; replay->metric < history->metric_count; replay->metric++) {
        struct term term = term_between(replay, replay->metric, after, history->ticks[stretch]);
        struct pass pass = term_pass(&term);
        if (!pass_run(&pass, add_changes, replay, err))
            return false;
    }
    if (!visit_marked(replay, report_gains, err))
        return false;
    return history->end_stretch(history->context, stretch, err);
}

static bool open_plans(struct replay *replay, struct engine *engine, struct query query,
                       struct error *err)
{
    query.from = query.to = (struct moment){0};
    query.at = (struct moment){.kind = MOMENT_END}; /* which takes no search */
    for (size_t i = 0; i < replay->history->metric_count; i++) {
        struct plan *plan = &replay->plans[replay->plan_count++];
        query.metric = replay->history->metrics[i];
        if (!plan_open(plan, engine, &query, PLAN_DRILLDOWN | PLAN_NO_BASE, err))
            return false;
        if (plan->sides[SIDE_MAIN].metric->tree != replay->side->metric->tree)
            return error_request(err, "%s and %s have different stacks", query.metric,
                                 replay->side->metric->name);
    }
    return true;
}

static bool replay_all(struct replay *replay, struct error *err)
{
    const struct selection *selection = &replay->side->selection;
    replay->lister = (struct stack_lister){.table = replay->plans[0].table,
                                           .selection = selection,
                                           .drilldown = &replay->side->drilldown};
    replay->number_of_node = array_new(selection->node_count, sizeof *replay->number_of_node);
    replay->marks = array_new(selection->node_count / WORD_BITS + 1, sizeof *replay->marks);
    if (!replay->number_of_node || !replay->marks)
        return error_memory(err);
    if (!introduce_lasting_stacks(replay, err))
        return false;
    for (size_t i = 0; i < replay->history->tick_count; i++)
        if (!replay_stretch(replay, i, err))
            return false;
    return true;
}

bool query_stack_history(struct engine *engine, const struct query *query,
                         const struct stack_history *history, struct error *err)
{
    assert(history->metric_count > 0 && history->metric_count <= STACK_HISTORY_METRIC_LIMIT);
    if (history->tick_count == 0)
        return true;
    struct replay replay = {.history = history};
    replay.side = &replay.plans[0].sides[SIDE_MAIN];
    bool ok = open_plans(&replay, engine, *query, err);
    if (ok)
        ok = replay_all(&replay, err);
    stack_lister_free(&replay.lister);
    free(replay.number_of_node);
    free(replay.marks);
    array_free(&replay.gains);
    for (size_t i = 0; i < replay.plan_count; i++)
        plan_close(&replay.plans[i]);
    return ok;
}
