#include "analysis/leaks/mortality.h"

#include <math.h>

#define CONFIRMED_SHARE 0.25 /* of the growth must have survived a collection */
#define LEAST_CONFIRMED 8    /* samples */
#define READINGS_FOR_GARBAGE 3
#define READINGS_FOR_TURNOVER 4

/* Shares of the blocks that enter the major heap, and stay. */
#define MORTAL 0.7
#define MOSTLY_GARBAGE 0.4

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

bool mortality_is_mostly_garbage(const struct curve *curve)
{
    return measure_mortality(curve, (curve->count - 1) / 3).kept < MOSTLY_GARBAGE;
}

/* The point of the reading before a point, or 0. */
static size_t reading_before(const struct curve *curve, size_t point)
{
    while (point > 0) {
        point--;
        if (curve->censuses[point].is_taken)
            break;
    }
    return point;
}

/* Whether stacks that make mostly garbage have lately risen beyond all that they held before. One
 * reading may be high by chance, so it takes the last two, or a surge since. */
static bool outgrows_garbage(const struct curve *curve)
{
    size_t last = curve->count - 1;
    if (curve->has_surge && curve->levels[last] - curve->levels[curve->judged] >= curve->least)
        return true;
    size_t before = reading_before(curve, curve->judged);
    size_t earlier = reading_before(curve, before);
    if (earlier > last / 2)
        earlier = last / 2;
    double usual = curve_peak(curve, earlier);
    if (fmin(curve->levels[before], curve->levels[curve->judged]) <= usual + sqrt(usual))
        return false;
    double early = curve_peak(curve, earlier < last / 3 ? earlier : last / 3);
    return curve->levels[last] - early >= 2 * curve->least + 3 * sqrt(early);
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
    /* A full collection at exit leaves less than the ordinary one before it. */
    double raw_level = 0;
    for (size_t i = curve->judged - curve->judged / 4; i <= curve->judged; i++)
        raw_level = fmax(raw_level, curve->censuses[i].raw_level);
    if (2 * (raw_level - curve->censuses[first].raw_level) < rise)
        return false;
    /* Garbage grows too when the cycles get longer, but none of it gets old. */
    if (20 * curve->aged < rise)
        return false;

    /* The last reading may be the odd one, so the one before it must show the growth too. */
    size_t before = reading_before(curve, curve->judged);
    double earlier_rise = curve->levels[before] - curve->levels[first];
    if (4 * earlier_rise < rise || earlier_rise < 2 * shape_noise(curve, first, before))
        return false;

    struct curve judged = *curve;
    judged.count = curve->judged + 1;
    judged.least = curve->least / 2;
    return shape_judge(&judged).trend == TREND_GROWING;
}

void mortality_weigh_rise(const struct curve *curve, struct finding *finding)
{
    struct mortality mortality = measure_mortality(curve, finding->start);
    if (mortality.kept < MORTAL && !readings_prove_growth(curve, mortality)) {
        bool has_enough_readings = measure_mortality(curve, 0).readings >= READINGS_FOR_TURNOVER;
        bool is_garbage = has_enough_readings && mortality.kept < MOSTLY_GARBAGE;
        if (is_garbage && !outgrows_garbage(curve)) {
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
void mortality_weigh_thin(const struct curve *curve, struct finding *finding)
{
    struct mortality mortality = measure_mortality(curve, 0);
    bool is_garbage = mortality_is_mostly_garbage(curve) && mortality.blocks >= curve->least;
    if (is_garbage && !outgrows_garbage(curve)) {
        finding->standing = STANDING_SETTLED;
    } else if (finding->late_gain >= 2 * curve->least) {
        finding->standing = STANDING_DOUBTFUL;
        finding->doubt = is_garbage ? UNDECIDED_FEW_COLLECTIONS : UNDECIDED_FEW_SAMPLES;
        finding->growth = finding->late_gain;
    }
}
