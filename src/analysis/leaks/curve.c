/* Snapshots give the curve as it is. A trace gives it at each reading, and the rest is filled in:
 *
 *   - Between two readings, the level changes in step with the births of the new survivors. That is
 *     exact for a leak, and flat for a cache in which each new entry drives out an old one.
 *   - After the last reading, no collection has judged the blocks. They count by the share that
 *     these stacks kept of their latest judged ones: all for a leak, and none for garbage or for a
 *     full cache.
 *
 * For example, a line's survivors rose from 60 to 100 samples between the last two readings, while
 * 80 entered the major heap. It keeps half. With 50 more since, its curve ends at 125. */
#include "analysis/leaks/curve.h"

#include <math.h>

#define TELLING_INTAKE 20 /* blocks, for a share to be taken from */
#define LEAST_INTAKE 4
#define LEAST_READINGS_OF_QUEUE 4

/* How a share that is kept compares with the one before it. */
#define NOW_FULL 0.6
#define NOW_EVICTING 0.9

#define AGED 0.85 /* of the run: blocks born before this */
#define SURGE 2.5 /* times the usual garbage cannot be put down to it */

/* Period k is the time up to reading k from the one before. The last has no reading yet. */
struct period {
    double intake;
    double survivors; /* of that intake, at the period's reading */
    double deaths;    /* of earlier survivors */
    /* The same in blocks. One large array that a table has outgrown says little of its entries. */
    double blocks_in, blocks_surviving, blocks_dying;
    double raw_change; /* up to the end of the collection, garbage included */
};

struct tally {
    const struct readings *readings;
    int64_t horizons[MOST_POINTS], ends[MOST_POINTS]; /* of the readings */
    struct period periods[MOST_POINTS + 1];
    double births[MOST_POINTS]; /* of the survivors and the unjudged blocks, by point */
    double aged;
    double external[MOST_POINTS]; /* changes in memory that the program frees itself */
};

static size_t period_start(const struct readings *readings, size_t period)
{
    return period ? readings->items[period - 1].point : 0;
}

static void tally_record(struct tally *tally, const struct history *history,
                         const struct record *record)
{
    const struct readings *readings = tally->readings;
    double samples = (double)record->amount;
    bool is_freed = record->collected <= readings->last_tick;
    if (record->entry == NO_TICK) {
        tally->external[record->point] += samples;
        if (is_freed)
            tally->external[clock_point_after(&history->clock, record->collected)] -= samples;
        return;
    }

    if (!is_freed && record->point < AGED * (double)history->clock.count)
        tally->aged += samples;
    /* The first reading that judges the block, and the first that no longer has it. */
    size_t first = ticks_before(tally->horizons, readings->count, record->entry);
    size_t missed =
        is_freed ? ticks_before(tally->ends, readings->count, record->collected) : readings->count;
    tally->periods[ticks_before(tally->ends, readings->count, record->entry)].raw_change += samples;
    tally->periods[missed].raw_change -= samples;
    if (is_freed && missed <= first) {
        tally->periods[missed].intake += samples;
        tally->periods[missed].blocks_in += record->blocks;
        return;
    }
    if (is_freed) {
        tally->periods[missed].deaths += samples;
        tally->periods[missed].blocks_dying += record->blocks;
    }
    if (record->point == 0 && first == 0) { /* born before the stretch */
        tally->births[0] += samples;
        return;
    }
    struct period *period = &tally->periods[first];
    period->intake += samples;
    period->survivors += samples;
    period->blocks_in += record->blocks;
    period->blocks_surviving += record->blocks;

    /* A birth may lie just outside the period in which the block entered the major heap. */
    size_t end = first < readings->count ? readings->items[first].point : history->clock.count - 1;
    size_t point = record->point;
    if (point <= period_start(readings, first))
        point = period_start(readings, first) + 1;
    tally->births[point < end ? point : end] += samples;
}

/* Fills the points after `start` up to `end`, over which the level changes by `change`. */
static void fill_period(struct curve *curve, const struct tally *tally, size_t start, size_t end,
                        double change, double deaths)
{
    double all_births = 0;
    for (size_t i = start + 1; i <= end; i++)
        all_births += tally->births[i];
    double births = 0;
    for (size_t i = start + 1; i <= end; i++) {
        births += tally->births[i];
        double done = (double)(i - start) / (double)(end - start);
        if (all_births > 0)
            done = births / all_births;
        curve->levels[i] = curve->levels[start] + change * done;
        curve->turnover[i] = curve->turnover[start] + deaths * done;
    }
}

/* Several periods taken as one. */
struct past {
    size_t first_period;
    double length;               /* in steps of the clock */
    double intake, gain, deaths; /* in blocks */
    double lost_samples;
};

/* Goes back from before a period until there is enough to go by. */
static struct past look_back(const struct tally *tally, size_t period, double length)
{
    struct past past = {.first_period = period};
    while (past.first_period > 0 && (past.intake < TELLING_INTAKE || past.length < length)) {
        size_t index = --past.first_period;
        const struct period *earlier = &tally->periods[index];
        size_t start = period_start(tally->readings, index);
        past.length += (double)(tally->readings->items[index].point - start);
        past.intake += earlier->blocks_in;
        past.gain += earlier->blocks_surviving - earlier->blocks_dying;
        past.deaths += earlier->blocks_dying;
        past.lost_samples += earlier->intake - earlier->survivors + earlier->deaths;
    }
    return past;
}

/* How much of the earlier growth is left in the latest, both as a share of the intake and as a
 * rate. It is 1 unless old blocks have begun to die, and the fall is beyond chance. */
static double compare_keeping(struct past latest, struct past earlier)
{
    if (earlier.gain <= 0 || earlier.intake < TELLING_INTAKE || latest.deaths < LEAST_INTAKE)
        return 1;
    double by_share = earlier.gain * latest.intake / earlier.intake;
    double by_rate = earlier.gain * latest.length / earlier.length;
    if (by_share - latest.gain < 2 * sqrt(latest.deaths + 2 * earlier.deaths))
        return 1;
    return latest.gain / fmin(by_share, by_rate);
}

static void fill_unjudged(struct curve *curve, const struct tally *tally)
{
    const struct period *unjudged = &tally->periods[tally->readings->count];
    size_t last = curve->count - 1;
    double length = (double)(last - curve->judged);
    struct past latest = look_back(tally, tally->readings->count, length / 3);
    if (latest.intake < LEAST_INTAKE) {
        fill_period(curve, tally, curve->judged, last, unjudged->survivors, 0);
        return;
    }

    double share = fmax(0, latest.gain / latest.intake);
    struct past earlier = look_back(tally, latest.first_period, latest.length / 2);
    double remaining = compare_keeping(latest, earlier);
    if (remaining < NOW_FULL)
        share = 0;
    else if (remaining < NOW_EVICTING && 10 * earlier.deaths < earlier.gain)
        curve->has_begun_to_evict = true;

    double usual_garbage = (latest.lost_samples + 1) * length / latest.length;
    double beyond_garbage = unjudged->survivors - SURGE * usual_garbage - 4 * sqrt(usual_garbage);
    double kept = share * unjudged->survivors;
    if (remaining >= NOW_FULL && beyond_garbage > kept) {
        kept = beyond_garbage;
        curve->has_surge = true;
    }
    double reach = unjudged->blocks_surviving / latest.intake;
    fill_period(curve, tally, curve->judged, last, kept, latest.deaths * reach);
}

static void tally_stacks(struct tally *tally, const struct history *history, struct stack_set set,
                         const struct readings *readings)
{
    *tally = (struct tally){.readings = readings};
    for (size_t i = 0; i < readings->count; i++) {
        tally->horizons[i] = readings->items[i].horizon;
        tally->ends[i] = readings->items[i].end;
    }
    for (size_t i = 0; i < set.count; i++) {
        const struct held_stack *stack = &history->stacks[set.items[i]];
        for (size_t j = 0; j < stack->record_count; j++)
            tally_record(tally, history, &history->records[stack->first_record + j]);
    }
}

/* Before the last reading. */
static bool has_lost_blocks(const struct tally *tally)
{
    struct past past = look_back(tally, tally->readings->count - 1, 0);
    return past.intake >= LEAST_INTAKE && 2 * past.gain < past.intake;
}

/* A Gc.full_major () before the exit frees a queue's old items up to that very moment, while the
 * horizon may lie a whole cycle earlier. Such a reading shows a fall that never was. It gives
 * itself away by leaving more blocks than the reading before it counted. */
static size_t count_sound_readings(const struct tally *tally, const struct clock *clock)
{
    const struct readings *readings = tally->readings;
    double level = tally->births[0];
    double intake = 0;
    double deaths = 0;
    double left_at_end = 0;
    for (size_t i = 0; i < readings->count; i++)
        left_at_end += tally->periods[i].raw_change;
    for (size_t i = 0; i < readings->count; i++) {
        const struct period *period = &tally->periods[i];
        bool is_at_exit = readings->items[i].end > clock->ticks[clock_shutdown(clock)];
        bool falls = period->deaths > period->survivors;
        bool is_queue = i >= LEAST_READINGS_OF_QUEUE && 4 * deaths >= level && 6 * level >= intake;
        if (is_at_exit && falls && is_queue && level >= TELLING_INTAKE && left_at_end > 1.1 * level)
            return i;
        intake += period->intake;
        deaths += period->deaths;
        level += period->survivors - period->deaths;
    }
    return readings->count;
}

static void fill_from_trace(struct curve *curve, const struct history *history,
                            struct stack_set set, const struct readings *all_readings)
{
    struct readings trusted = *all_readings;
    const struct readings *readings = &trusted;
    struct tally tally;
    tally_stacks(&tally, history, set, readings);
    /* A cycle that freed nothing cannot be presumed for stacks whose blocks keep dying. */
    if (trusted.last_is_presumed && has_lost_blocks(&tally)) {
        trusted.count--;
        trusted.last_is_presumed = false;
        tally_stacks(&tally, history, set, readings);
    }
    size_t sound = count_sound_readings(&tally, &history->clock);
    if (sound < trusted.count) {
        trusted.count = sound;
        trusted.last_tick = trusted.items[sound - 1].end;
        tally_stacks(&tally, history, set, readings);
    }

    curve->levels[0] = tally.births[0];
    curve->aged = tally.aged;
    double judged_intake = 0;
    struct census census = {.is_taken = true};
    for (size_t i = 0; i < readings->count; i++) {
        const struct period *period = &tally.periods[i];
        size_t end = readings->items[i].point;
        fill_period(curve, &tally, period_start(readings, i), end,
                    period->survivors - period->deaths, period->deaths);
        judged_intake += period->intake;
        census.raw_level += period->raw_change;
        census.blocks_in = period->blocks_in;
        census.blocks_gained = period->blocks_surviving - period->blocks_dying;
        census.blocks_dying = period->blocks_dying;
        curve->censuses[end] = census;
    }
    curve->judged = period_start(readings, readings->count);
    fill_unjudged(curve, &tally);

    double external = 0;
    for (size_t i = 0; i < curve->count; i++) {
        external += tally.external[i];
        curve->levels[i] += external;
    }
    if (judged_intake + tally.periods[readings->count].intake == 0)
        curve->judged = curve->count - 1; /* none of it is the collector's to judge */
}

static void fill_from_snapshots(struct curve *curve, const struct history *history,
                                struct stack_set set)
{
    int64_t changes[MOST_POINTS] = {0};
    for (size_t i = 0; i < set.count; i++) {
        const struct held_stack *stack = &history->stacks[set.items[i]];
        const struct record *records = &history->records[stack->first_record];
        for (size_t j = 0; j < stack->record_count; j++)
            changes[records[j].point] += records[j].amount;
    }
    int64_t level = 0;
    for (size_t i = 0; i < curve->count; i++) {
        level += changes[i];
        curve->levels[i] = (double)level;
    }
    curve->judged = curve->count - 1;
}

void curve_make(struct curve *curve, const struct history *history, struct stack_set set,
                const struct readings *readings)
{
    *curve = (struct curve){
        .count = history->clock.count,
        .is_sampled = history->is_trace,
        .least = history->least,
    };
    if (history->is_trace)
        fill_from_trace(curve, history, set, readings);
    else
        fill_from_snapshots(curve, history, set);
}

void curve_add(struct curve *sum, const struct curve *part)
{
    for (size_t i = 0; i < sum->count; i++) {
        sum->levels[i] += part->levels[i];
        sum->turnover[i] += part->turnover[i];
    }
}
