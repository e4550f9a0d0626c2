/* Tells a leak from the other shapes that memory takes.
 *
 * The tests look at the series' floor: at each moment, the least value from then on. Whatever is
 * given back later leaves no mark on it. A leak is a floor that rises in each quarter of a long
 * stretch, is still rising at the end, and has risen by more than chance would explain. */
#include "analysis/growth.h"

#include <math.h>

#include "query/summary.h"

#define LEAST_BYTES 1000
#define START_COUNT 40 /* places in the run from which a stretch is tried */
#define QUARTERS 4

/* As shares of the median quarter's rise. */
#define LEAST_QUARTER (1 / 4.0)
#define LEAST_LAST_QUARTER (1 / 3.0) /* a cache that is nearly full falls short of this */
#define START_UP_QUARTER 2.0         /* a first quarter past this holds start-up data too */

/* As shares of the floor's rise. */
#define LEAST_FALL (1 / 32.0) /* smaller falls make no trough */
#define PAUSE_RISE (1 / 16.0) /* a floor that rises less is standing still */

struct trough {
    size_t index;
    double fall; /* from the peak before it */
};

/* A series, and the stretch of it that is being tried: from `start` to `last`. */
struct stretch {
    const double *bytes;
    double floor[GROWTH_MOST_COUNT];
    size_t start, last;
    struct trough troughs[GROWTH_MOST_COUNT];
    size_t trough_count;
    size_t settled; /* the floor is trusted up to here: what follows may be about to fall */
    double quarters[QUARTERS], median; /* the floor's rises, from `start` to `settled` */
    double risen;                      /* the steady part of their sum: a step does not add to it */
};

static void find_troughs(struct stretch *s)
{
    double least = s->risen * LEAST_FALL;
    double peak = s->bytes[s->start];
    struct trough *falling = NULL;
    s->trough_count = 0;
    for (size_t i = s->start + 1; i <= s->last; i++) {
        double now = s->bytes[i];
        if (!falling && peak - now > least) {
            falling = &s->troughs[s->trough_count++];
            *falling = (struct trough){i, peak - now};
        } else if (falling && now < s->bytes[falling->index]) {
            *falling = (struct trough){i, peak - now};
        } else if (falling ? now - s->bytes[falling->index] > least : now > peak) {
            falling = NULL;
            peak = now;
        }
    }
}

/* A series that falls again and again, and is not overdue, will fall once more. */
static size_t find_settled(const struct stretch *s)
{
    if (s->trough_count < 2)
        return s->last;
    size_t longest_gap = 0;
    for (size_t i = 1; i < s->trough_count; i++) {
        size_t gap = s->troughs[i].index - s->troughs[i - 1].index;
        longest_gap = gap > longest_gap ? gap : longest_gap;
    }
    size_t latest = s->troughs[s->trough_count - 1].index, tenth = s->last / 10;
    if (s->last - latest > 2 * longest_gap + tenth || latest < s->last / 2)
        return s->last;
    return latest < s->last - tenth ? latest : s->last - tenth;
}

static size_t quarter_end(const struct stretch *s, size_t quarters)
{
    return s->start + ((s->settled - s->start) * quarters + QUARTERS / 2) / QUARTERS;
}

static void measure_quarters(struct stretch *s)
{
    double least = INFINITY, most = 0, sum = s->floor[s->settled] - s->floor[s->start];
    for (size_t i = 0; i < QUARTERS; i++) {
        s->quarters[i] = s->floor[quarter_end(s, i + 1)] - s->floor[quarter_end(s, i)];
        least = fmin(least, s->quarters[i]);
        most = fmax(most, s->quarters[i]);
    }
    s->median = (sum - least - most) / 2;
    s->risen = fmin(sum, 3 * s->median + least);
}

/* False if the settled part is too short: under a third of the run, or too few observations. */
static bool measure(struct stretch *s)
{
    s->settled = s->last; /* for a first measure, which says what size of fall matters */
    measure_quarters(s);
    find_troughs(s);
    s->settled = find_settled(s);
    if (s->settled < s->start + GROWTH_LEAST_COUNT - 1 || 3 * (s->settled - s->start) < s->last)
        return false;
    measure_quarters(s);
    return true;
}

static bool rises_steadily(const struct stretch *s)
{
    for (size_t i = 0; i < QUARTERS; i++)
        if (s->quarters[i] <= s->median * LEAST_QUARTER)
            return false;
    return s->risen >= LEAST_BYTES;
}

/* Whether the rise is dying away, as that of a cache does when ever fewer keys are new to it. A
 * short stretch shows less of that, so one that follows a larger rise is held to a closer bound. */
static bool is_levelling_off(const struct stretch *s)
{
    double length = (double)(s->settled - s->start), share = LEAST_LAST_QUARTER;
    if (s->floor[quarter_end(s, 1)] - s->floor[0] > s->risen / 2)
        share = pow(share, length / (double)s->last);
    double last_length = (double)(s->settled - quarter_end(s, QUARTERS - 1));
    double middle_length = (double)(quarter_end(s, QUARTERS - 1) - quarter_end(s, 1)) / 2;
    return s->quarters[QUARTERS - 1] / last_length < share * s->median / middle_length;
}

/* Whether the floor, by `end`, has stood still for much longer than it ever did while rising. */
static bool has_stopped(const struct stretch *s, size_t end)
{
    double little = s->risen * PAUSE_RISE;
    size_t tail = end, longest_pause = 0;
    while (tail > s->start && s->floor[end] - s->floor[tail - 1] < little)
        tail--;
    for (size_t i = s->start, from = s->start; i < tail; i++) {
        while (s->floor[i] - s->floor[from] >= little)
            from++;
        longest_pause = i - from > longest_pause ? i - from : longest_pause;
    }
    size_t pause = 0;
    for (size_t i = tail; i < end; i++)
        pause += s->bytes[i] - s->floor[i] < s->risen; /* under a spike the floor cannot be seen */
    return pause >= 2 && 10 * pause >= s->last && pause > 2 * longest_pause;
}

static bool starts_late(const struct stretch *s)
{
    return 5 * s->start >= s->last;
}

/* Whether a late rise only repeats one that was given back: a long tooth that has yet to fall. */
static bool is_tooth(const struct stretch *s)
{
    size_t latest_fall = 0;
    double peak = 0;
    for (size_t i = 0; i <= s->last; i++) {
        if (2 * (peak - s->bytes[i]) >= s->risen) {
            latest_fall = i;
            peak = 0;
        }
        peak = fmax(peak, s->bytes[i]);
    }
    return starts_late(s) && 5 * latest_fall >= s->last && latest_fall <= quarter_end(s, 1);
}

/* Whether the troughs lie so near a rising line that chance is ruled out: Student's t of its slope,
 * against a bound that is far higher when they are few. */
static bool troughs_rise(const struct stretch *s)
{
    double count = (double)s->trough_count, mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < s->trough_count; i++) {
        mean_x += (double)s->troughs[i].index / count;
        mean_y += s->bytes[s->troughs[i].index] / count;
    }
    for (size_t i = 0; i < s->trough_count; i++) {
        double x = (double)s->troughs[i].index - mean_x;
        double y = s->bytes[s->troughs[i].index] - mean_y;
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    double freedom = count - 2, bound = 6 + 100 / (freedom * freedom);
    return xy > 0 && xy * xy * freedom >= bound * bound * (xx * yy - xy * xy);
}

/* Whether the falls are few, on a floor that rises at most observations. A late stretch is one of
 * many that were tried, so it needs more of them. */
static bool has_only_spikes(const struct stretch *s)
{
    size_t rising = 0;
    for (size_t i = s->start; i < s->settled; i++)
        rising += s->floor[i + 1] > s->floor[i];
    return s->trough_count <= 1 + (s->last - s->start) / 10 && 2 * rising > s->settled - s->start &&
           (!starts_late(s) || rising >= 10);
}

/* Whether the rise stands out from the series' own ups and downs. */
static bool beats_fluctuation(const struct stretch *s)
{
    double falls = 0;
    for (size_t i = 0; i < s->trough_count; i++)
        falls += s->troughs[i].fall;
    double late_rise = 2 * (s->quarters[QUARTERS - 2] + s->quarters[QUARTERS - 1]);
    double times_the_fall = fmin(s->risen, late_rise) * (double)s->trough_count / fmax(falls, 1);
    bool has_step = s->floor[s->settled] - s->floor[s->start] > 1.5 * s->risen;
    if (!s->trough_count || times_the_fall >= (has_step ? 5 : 3))
        return true;
    if (has_step) /* which would pass the tests below */
        return false;
    return (s->trough_count >= 3 && troughs_rise(s)) || has_only_spikes(s);
}

/* How many standard errors the floor rises after `from`. A count of samples has itself as its
 * variance, so a difference has at most the sum of the two counts. Samples that stay throughout add
 * nothing: where few leave, the falls give the better bound. */
static double standard_errors(const struct stretch *s, size_t from, double rise,
                              double sample_bytes)
{
    double samples = rise / sample_bytes, turnover = 0;
    for (size_t i = from; i < s->last; i++) {
        double fall = fmax(0, s->bytes[i] - s->bytes[i + 1]) / sample_bytes;
        turnover += 2 * fall * fall;
    }
    return samples / sqrt(samples + 2 * fmin(s->floor[from] / sample_bytes, 2 * turnover));
}

static bool beats_sampling(const struct stretch *s, double sample_bytes)
{
    size_t middle = quarter_end(s, QUARTERS / 2);
    double late_rise = s->floor[s->settled] - s->floor[middle];
    return s->risen >= FEW_SAMPLES * sample_bytes &&
           standard_errors(s, s->start, s->risen, sample_bytes) >= 4 &&
           standard_errors(s, middle, late_rise, sample_bytes) >= 3;
}

static bool is_leak(struct stretch *s, double sample_bytes)
{
    if (s->floor[s->last] - s->floor[s->start] < LEAST_BYTES)
        return false;
    if (!measure(s) || !rises_steadily(s))
        return false;
    if (is_levelling_off(s) || has_stopped(s, s->settled) || has_stopped(s, s->last))
        return false;
    if (is_tooth(s) || !beats_fluctuation(s))
        return false;
    return sample_bytes == 0 || beats_sampling(s, sample_bytes);
}

static struct growth growth_of(const struct stretch *s)
{
    size_t start = s->start;
    while (s->floor[start + 1] == s->floor[start])
        start++;
    /* Past the settled part, no more counts than the same rate would add. */
    double settled_rise = s->floor[s->settled] - s->floor[start];
    double at_same_rate = settled_rise * (double)(s->last - start) / (double)(s->settled - start);
    return (struct growth){start, fmin(s->floor[s->last] - s->floor[start], at_same_rate)};
}

bool growth_find(const struct observations *series, struct growth *growth)
{
    struct stretch s = {.bytes = series->bytes, .last = series->count - 1};
    s.floor[s.last] = s.bytes[s.last];
    for (size_t i = s.last; i-- > 0;)
        s.floor[i] = fmin(s.bytes[i], s.floor[i + 1]);

    /* The longest stretch is wanted, but one without start-up data if there is such. */
    bool found = false;
    for (; s.start < s.last; s.start += s.last / START_COUNT + 1) {
        if (!is_leak(&s, series->sample_bytes))
            continue;
        if (s.quarters[0] <= START_UP_QUARTER * fmax(s.median, s.quarters[1])) {
            *growth = growth_of(&s);
            return true;
        }
        if (!found)
            *growth = (struct growth){s.start, s.risen};
        found = true;
    }
    return found;
}
