#include "analysis/leaks/finding.h"

#include <math.h>

#include "analysis/leaks/doubling.h"

#define CONFIRMED_SHARE 0.25 /* of the growth must have survived a collection */
#define LEAST_CONFIRMED 8    /* samples */
#define READINGS_FOR_GARBAGE 3
#define READINGS_FOR_TURNOVER 4

/* Shares of the blocks that enter the major heap, and stay. */
#define MORTAL 0.7
#define MOSTLY_GARBAGE 0.4

#define LEAST_RELEASE 0.005  /* of the heap */
#define LEFT_BY_RELEASE 0.03 /* of the growth */

/* As shares of the run. */
#define LATE_START 0.3
#define LONG_PHASE 0.4
#define SHORT_PHASE 0.2
#define LONG_WAIT 0.2 /* in seconds, not in work */

/* The first point by which the curve has made nearly all of its rise. */
static size_t end_of_rise(const struct curve *curve, size_t start, double share)
{
    size_t end = curve->count - 1;
    double nearly = curve->levels[start] + share * (curve->levels[end] - curve->levels[start]);
    while (end > start + 1 && curve->levels[end - 1] >= nearly)
        end--;
    return end;
}

/* The collections since a point, taken together. */
struct mortality {
    size_t readings;
    size_t first_reading; /* its point */
    double blocks;        /* that entered the major heap */
    double kept;          /* the share of them */
    bool has_turnover;    /* old blocks die too, and not only young garbage */
};

static struct mortality measure_mortality(const struct curve *curve, size_t start)
{
    struct mortality mortality = {.kept = 1};
    struct census sum = {0};
    for (size_t i = start + 1; i < curve->count; i++) {
        const struct census *census = &curve->censuses[i];
        if (!census->is_taken)
            continue;
        if (mortality.readings++ == 0)
            mortality.first_reading = i;
        sum.blocks_in += census->blocks_in;
        sum.blocks_gained += census->blocks_gained;
        sum.blocks_dying += census->blocks_dying;
    }
    mortality.blocks = sum.blocks_in;
    if (sum.blocks_in > 0)
        mortality.kept = sum.blocks_gained / sum.blocks_in;
    mortality.has_turnover = 3 * sum.blocks_dying > sum.blocks_gained;
    return mortality;
}

/* Where many blocks die, a reading depends on just when its collection began, and a share that was
 * kept may be only the blocks that were in use then. So the growth must show in several readings,
 * with nothing inferred, and in what each collection left behind. */
static bool readings_prove_growth(const struct curve *curve, struct mortality mortality)
{
    size_t needed = mortality.has_turnover ? READINGS_FOR_TURNOVER : READINGS_FOR_GARBAGE;
    if (mortality.readings < needed || curve->judged + 1 < LEAST_POINTS)
        return false;
    size_t first = mortality.first_reading;
    double rise = curve->levels[curve->judged] - curve->levels[first];
    double raw_rise = curve->censuses[curve->judged].raw_level - curve->censuses[first].raw_level;
    if (2 * raw_rise < rise)
        return false;
    /* Garbage grows too when the cycles get longer, but none of it gets old. */
    if (20 * curve->aged < rise)
        return false;

    /* The last reading may be the odd one, so the one before it must show the growth too. */
    size_t before = curve->judged - 1;
    while (!curve->censuses[before].is_taken)
        before--;
    double earlier_rise = curve->levels[before] - curve->levels[first];
    if (4 * earlier_rise < rise || earlier_rise < 2 * shape_noise(curve, first, before))
        return false;

    struct curve judged = *curve;
    judged.count = curve->judged + 1;
    judged.least = curve->least / 2;
    return shape_judge(&judged).trend == TREND_GROWING;
}

/* Sets the standing of a rise in a trace, if the collections do not bear it out. */
static void weigh_collections(const struct curve *curve, struct finding *finding)
{
    struct mortality mortality = measure_mortality(curve, finding->start);
    if (mortality.kept < MORTAL && !readings_prove_growth(curve, mortality)) {
        bool has_enough_readings = measure_mortality(curve, 0).readings >= READINGS_FOR_TURNOVER;
        bool is_garbage = has_enough_readings && mortality.kept < MOSTLY_GARBAGE;
        double unjudged = curve->levels[curve->count - 1] - curve->levels[curve->judged];
        if (is_garbage && !(curve->has_surge && unjudged >= curve->least)) {
            finding->standing = STANDING_SETTLED;
            return;
        }
        finding->doubt = UNDECIDED_FEW_COLLECTIONS;
    }

    double confirmed = 0;
    if (curve->judged > finding->start)
        confirmed = curve->levels[curve->judged] - curve->levels[finding->start];
    if (confirmed < LEAST_CONFIRMED || confirmed < CONFIRMED_SHARE * finding->growth)
        finding->doubt = UNDECIDED_FEW_COLLECTIONS;
    else if (curve->has_begun_to_evict && 10 * curve->judged < 9 * curve->count)
        finding->doubt = UNDECIDED_MAY_BE_FULL;
    if (finding->doubt)
        finding->standing = STANDING_DOUBTFUL;
}

/* Not all that shows no trend is thin. Garbage must be kept out of the pools, in which it would
 * drown a thin leak. And a large gain that is only too noisy is no evidence that there is no leak.
 */
static void weigh_thin(const struct curve *curve, struct finding *finding)
{
    struct mortality mortality = measure_mortality(curve, 0);
    if (finding->is_mostly_garbage && mortality.blocks >= curve->least) {
        finding->standing = STANDING_SETTLED;
    } else if (finding->late_gain >= 2 * curve->least) {
        finding->standing = STANDING_DOUBTFUL;
        finding->doubt = UNDECIDED_FEW_SAMPLES;
        finding->growth = finding->late_gain;
    }
}

/* Whether the heap had about this much before a point, and gave it back. */
static bool held_as_much_before(const struct curve *whole, size_t point, double amount)
{
    double peak = curve_peak(whole, point);
    double rest_at_end = whole->levels[whole->count - 1] - amount;
    return 2 * (peak - rest_at_end) >= amount;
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
    bool replaces_other_data = whole && held_as_much_before(whole, finding->start, finding->growth);
    if (clock->work_goes_on[finding->start]) {
        finding->shape = SHAPE_LATE;
        if (replaces_other_data &&
            whole->levels[whole->count - 1] - whole->levels[finding->start] < finding->growth / 2)
            finding->standing = STANDING_SETTLED;
        return;
    }
    if (replaces_other_data || share < SHORT_PHASE) {
        finding->standing = STANDING_SETTLED;
    } else if (share < LONG_PHASE) {
        finding->standing = STANDING_DOUBTFUL;
        finding->doubt = UNDECIDED_LAST_PHASE;
    } else if (share < 0.5) { /* otherwise what came before is just the start-up */
        finding->shape = SHAPE_LATE;
    }
}

/* A leak has stopped if the run went on without it for a long time, though with little work. */
static void find_stop(const struct history *history, const struct curve *curve,
                      struct finding *finding)
{
    const struct clock *clock = &history->clock;
    size_t last = clock->count - 1;
    size_t end = end_of_rise(curve, finding->start, 0.97);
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
                                  const struct curve *curve, const struct readings *readings,
                                  const struct curve *whole)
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
        .is_mostly_garbage = measure_mortality(curve, last / 3).kept < MOSTLY_GARBAGE,
    };
    if (rise.trend == TREND_THIN && history->is_trace)
        weigh_thin(curve, &finding);
    if (rise.trend == TREND_THIN || rise.trend == TREND_SETTLED)
        return finding;

    finding.growth = rise.amount;
    finding.start = rise.start;
    finding.end = last;
    finding.shape = rise.in_batches ? SHAPE_BATCHES : SHAPE_STEADY;
    if (rise.trend == TREND_UNCLEAR)
        finding.doubt = UNDECIDED_JUST_BEGUN;
    finding.standing = finding.doubt ? STANDING_DOUBTFUL : STANDING_LEAK;
    if (history->is_trace && !doubles)
        weigh_collections(curve, &finding);
    finding.confirmed = doubles ? last : curve->judged;
    finding.rests_on_presumption = !doubles && readings->last_is_presumed && readings->count == 1;
    if (finding.standing != STANDING_SETTLED)
        weigh_late_start(history, whole, &finding);
    if (finding.standing == STANDING_SETTLED) {
        finding.growth = 0;
        finding.doubt = DECIDED;
    }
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

struct finding finding_of_stacks(const struct history *history, struct stack_set set,
                                 const struct curve *whole)
{
    struct curve curve;
    curve_make(&curve, history, set, &history->collections.all);
    struct finding finding = judge_curve(history, set, &curve, &history->collections.all, whole);
    double left_with_garbage = curve.censuses[curve.judged].raw_level;
    if (finding.standing == STANDING_LEAK || !undo_shutdown(history, set, &curve))
        return finding;

    struct finding released =
        judge_curve(history, set, &curve, &history->collections.before_shutdown, NULL);
    bool may_be_leak = released.doubt == UNDECIDED_FEW_COLLECTIONS && !released.is_mostly_garbage;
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
