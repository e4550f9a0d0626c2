#include "analysis/leaks/finding.h"

#include <math.h>

#include "analysis/leaks/doubling.h"
#include "analysis/leaks/mortality.h"

#define NEARLY_ALL 0.97
#define LEAST_RELEASE 0.005  /* of the heap */
#define LEFT_BY_RELEASE 0.03 /* of the growth */

/* As shares of the run. */
#define LATE_START 0.3
#define LONG_PHASE 0.4
#define SHORT_PHASE 0.2
#define LONG_WAIT 0.2 /* in seconds, not in work */

/* The first point by which the curve has made nearly all of its rise. */
static size_t end_of_rise(const struct curve *curve, size_t start)
{
    size_t end = curve->count - 1;
    double nearly = curve->levels[start] + NEARLY_ALL * (curve->levels[end] - curve->levels[start]);
    while (end > start + 1 && curve->levels[end - 1] >= nearly)
        end--;
    return end;
}

/* Whether the heap had about this much before a point, and gave it back. */
static bool held_as_much_before(const struct curve *whole, size_t point, double amount)
{
    double peak = curve_peak(whole, point);
    double rest_at_end = whole->levels[whole->count - 1] - amount;
    return 2 * (peak - rest_at_end) >= amount;
}

/* How far the heap ends above the least that it held since a point. */
static double rise_of_floor(const struct curve *whole, size_t point)
{
    size_t last = whole->count - 1;
    double lowest = whole->levels[last];
    for (size_t i = point; i < last; i++)
        lowest = fmin(lowest, whole->levels[i]);
    return whole->levels[last] - lowest;
}

/* Growth that starts late is a leak if the old work goes on beside it. If new code has taken over,
 * it is more likely a last phase that builds the program's result. */
static void weigh_late_start(const struct history *history, const struct curve *whole,
                             struct finding *finding)
{
    const struct clock *clock = &history->clock;
    double share = 1 - (double)finding->start / (double)(clock->count - 1);
    if (share >= 1 - LATE_START || finding->shape == SHAPE_BATCHES)
        return;
    bool replaces_other_data = held_as_much_before(whole, finding->start, finding->growth);
    if (clock->work_goes_on[finding->start]) {
        if (finding->shape == SHAPE_STEADY)
            finding->shape = SHAPE_LATE;
        /* Data that moves from one line to another looks like a leak beside a draining queue. */
        if (replaces_other_data && rise_of_floor(whole, finding->start) < finding->growth / 2) {
            finding->standing = STANDING_DOUBTFUL;
            finding->doubt = UNDECIDED_REPLACEMENT;
        }
        return;
    }
    if (share < SHORT_PHASE && history->realm != REALM_HELD) { /* which knows nothing of phases */
        finding->standing = STANDING_SETTLED;
    } else if (share < LONG_PHASE || replaces_other_data) {
        finding->standing = STANDING_DOUBTFUL;
        finding->doubt = UNDECIDED_LAST_PHASE;
    } else if (share < 0.5 && finding->shape == SHAPE_STEADY) { /* and not just after a start-up */
        finding->shape = SHAPE_LATE;
    }
}

/* A leak has stopped if the run went on without it for a long time, though with little work. */
static void find_stop(const struct history *history, const struct curve *curve,
                      struct finding *finding)
{
    const struct clock *clock = &history->clock;
    size_t last = clock->count - 1;
    size_t end = end_of_rise(curve, finding->start);
    double wait = clock->times[last] - clock->times[end];
    double longest_pause = 0;
    size_t rose = finding->start;
    for (size_t i = finding->start + 1; i <= end; i++) {
        if (curve->levels[i] <= curve->levels[rose])
            continue;
        if (rose > finding->start)
            longest_pause = fmax(longest_pause, clock->times[i] - clock->times[rose]);
        rose = i;
    }
    double share = wait / (clock->times[last] - clock->times[finding->start]);
    double share_of_work = (double)(last - end) / (double)(last - finding->start);
    if (share >= LONG_WAIT && share > 2 * share_of_work && wait > 2 * longest_pause) {
        finding->shape = SHAPE_STOPPED;
        finding->end = end;
    }
}

static struct finding judge_curve(const struct history *history, struct stack_set set,
                                  const struct curve *curve, const struct readings *readings)
{
    size_t last = curve->count - 1;
    struct rise rise = shape_judge(curve);
    struct rise doubling;
    bool doubles = history->is_trace && doubling_find(history, set, readings->last_tick, &doubling);
    if (doubles && rise.trend == TREND_GROWING && 2 * doubling.amount < rise.amount)
        doubles = false; /* a table's array, beside the entries that are the real growth */
    if (doubles)
        rise = doubling;

    struct finding finding = {
        .standing = rise.trend == TREND_THIN ? STANDING_THIN : STANDING_SETTLED,
        .gain = doubles ? rise.amount : curve->levels[last] - curve->levels[0],
        .late_gain = curve->levels[last] - curve->levels[last / 3],
        .late_noise = shape_noise(curve, last / 3, last),
    };
    bool has_garbage = history->is_trace && history->realm != REALM_MALLOC;
    if (rise.trend == TREND_THIN && has_garbage)
        mortality_weigh_thin(curve, &finding);
    if (rise.trend == TREND_THIN || rise.trend == TREND_SETTLED)
        return finding;

    finding.growth = rise.amount;
    finding.start = rise.start;
    finding.end = last;
    finding.shape = rise.in_batches ? SHAPE_BATCHES : SHAPE_STEADY;
    if (rise.trend == TREND_UNCLEAR)
        finding.doubt = UNDECIDED_JUST_BEGUN;
    finding.standing = finding.doubt ? STANDING_DOUBTFUL : STANDING_LEAK;
    if (has_garbage && !doubles)
        mortality_weigh_rise(curve, &finding);
    finding.confirmed = doubles ? last : curve->judged;
    finding.rests_on_presumption = !doubles && readings->last_is_presumed && readings->count == 1;
    if (finding.standing == STANDING_LEAK && !doubles)
        find_stop(history, curve, &finding);
    return finding;
}

/* Makes the curve as it would be had nothing been freed at shutdown. False if little was. */
static bool undo_shutdown(const struct history *history, struct stack_set set, struct curve *curve)
{
    size_t last = curve->count - 1;
    double left = curve->levels[last];
    if (history->is_trace) {
        const struct collections *collections = &history->collections;
        if (collections->before_shutdown.last_tick == collections->all.last_tick)
            return false;
        curve_make(curve, history, set, &collections->before_shutdown);
        return curve->levels[curve->judged] > 2 * left;
    }
    size_t peak = clock_shutdown(&history->clock);
    for (size_t i = peak; i <= last; i++)
        if (curve->levels[i] >= curve->levels[peak])
            peak = i;
    for (size_t i = peak; i <= last; i++)
        curve->levels[i] = curve->levels[peak];
    return curve->levels[last] > 2 * left;
}

/* Hashtbl has a table's entries on the stack while it resizes it. A snapshot at that moment finds
 * the root nearly empty, but the heap as full as ever. Such a dip has given nothing back. */
static void fill_handovers(struct curve *curve, const struct curve *whole)
{
    for (size_t i = 1; i < curve->count; i++) {
        size_t next = i + 1 < curve->count ? i + 1 : i - 1;
        double dip = fmin(curve->levels[i - 1], curve->levels[next]) - curve->levels[i];
        double dip_of_whole = fmin(whole->levels[i - 1], whole->levels[next]) - whole->levels[i];
        if (dip > 0 && dip_of_whole < dip / 2)
            curve->levels[i] += dip;
    }
}

struct finding finding_of_stacks(const struct history *history, struct stack_set set,
                                 const struct curve *whole)
{
    struct curve curve;
    curve_make(&curve, history, set, &history->collections.all);
    if (history->realm == REALM_HELD)
        fill_handovers(&curve, whole);
    struct finding finding = judge_curve(history, set, &curve, &history->collections.all);
    if (finding.standing != STANDING_SETTLED && finding.start > 0)
        weigh_late_start(history, whole, &finding);
    if (finding.standing == STANDING_SETTLED) {
        finding.growth = 0;
        finding.doubt = DECIDED;
    }
    double left_with_garbage = curve.censuses[curve.judged].raw_level;
    if (finding.standing == STANDING_LEAK || !undo_shutdown(history, set, &curve))
        return finding;

    struct finding released =
        judge_curve(history, set, &curve, &history->collections.before_shutdown);
    bool may_be_leak = released.standing == STANDING_DOUBTFUL &&
                       released.doubt == UNDECIDED_FEW_COLLECTIONS &&
                       !mortality_is_mostly_garbage(&curve);
    if (released.standing != STANDING_LEAK && !may_be_leak)
        return finding;
    /* With no earlier collection to go by, garbage looks the same. But a ring or a cache that makes
     * garbage still holds its newest blocks afterwards. */
    bool is_unproven = may_be_leak || released.rests_on_presumption;
    if (is_unproven && left_with_garbage > LEFT_BY_RELEASE * released.growth)
        return finding;
    /* In snapshots, a little that goes away at the end may only be garbage. */
    if (!history->is_trace && released.growth < LEAST_RELEASE * curve_peak(whole, whole->count - 1))
        return finding;
    /* New code that builds something and frees it is a phase, however long it takes. */
    bool starts_late = (double)released.start > LATE_START * (double)curve.count;
    if (starts_late && !history->clock.work_goes_on[released.start])
        return finding;
    released.shape = SHAPE_RELEASED;
    return released;
}
