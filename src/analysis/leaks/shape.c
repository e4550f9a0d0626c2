/* The tests look at the curve's floor: at each point, the least level from then on. Whatever is
 * given back later leaves no mark on it.
 *
 *     level   0  3  9  4  5  11  6  7
 *     floor   0  3  4  4  5   6  6  7
 *
 * A curve keeps growing in one of two ways. Either there is a stretch up to the end in each third
 * of which the floor rises, and the last third does not lag. Or the floor rises in three or more
 * batches, and the next one is not overdue. Both must stand out from the curve's own ups and downs,
 * and from the noise of sampling. */
#include "analysis/leaks/shape.h"

#include <assert.h>
#include <math.h>

#define STARTS 40 /* places in the run from which a stretch is tried */

/* As shares of the run. */
#define LEAST_STRETCH 0.12
#define LEAST_STRETCH_AFTER_MORE (1 / 3.0) /* where it follows a faster rise */
#define LEAST_BATCH_SPAN 0.25
#define BATCH_GAP 0.03

#define LEAST_SAMPLED_BATCH 15

/* What the last third's rate must be, as a share of the earlier rate. A cache that gets ever fewer
 * new keys falls short of the second. */
#define LEAST_LAST_THIRD 0.5
#define LEAST_LAST_THIRD_AFTER_MORE 0.55
#define FASTER 1.5
#define START_UP 4 /* a first third that is this much faster is no part of the same curve */
#define MOST_OF 0.75

#define LEAST_FALL (1 / 32.0) /* of the rise: smaller falls make no trough */
#define OVERDUE 1.5           /* times the longest earlier pause */

struct trough {
    size_t point;
    double fall; /* from the peak before it */
};

/* A curve, and the stretch of it that is being tried. */
struct stretch {
    const struct curve *curve;
    double floor[MOST_POINTS];
    size_t last;

    size_t start;
    size_t end; /* the floor is trusted up to here: what follows may be about to fall */
    size_t borders[4];
    double rises[3], rates[3]; /* of the floor in each third */
    double steady;             /* their sum, in which one large step counts for little */
    struct trough troughs[MOST_POINTS];
    size_t trough_count;
};

double curve_peak(const struct curve *curve, size_t point)
{
    double peak = 0;
    for (size_t i = 0; i <= point; i++)
        peak = fmax(peak, curve->levels[i]);
    return peak;
}

double shape_noise(const struct curve *curve, size_t from, size_t to)
{
    if (!curve->is_sampled)
        return 0;
    double replaced = fmin(curve->turnover[to] - curve->turnover[from], curve->levels[from]);
    return sqrt(2 * fmax(0, replaced));
}

static double rise_between(const struct stretch *s, size_t from, size_t to)
{
    return s->floor[to] - s->floor[from];
}

/* The standard error of an amount that was sampled. */
static double chance(const struct stretch *s, double amount)
{
    return s->curve->is_sampled ? sqrt(amount) : 0;
}

static double share_of_run(const struct stretch *s, size_t from, size_t to)
{
    return (double)(to - from) / (double)s->last;
}

/* ---- Ups and downs ---- */

static void find_troughs(struct stretch *s, size_t from, double least_fall)
{
    const double *levels = s->curve->levels;
    double peak = levels[from];
    struct trough *falling = NULL;
    s->trough_count = 0;
    for (size_t i = from + 1; i <= s->last; i++) {
        if (!falling) {
            peak = fmax(peak, levels[i]);
            if (peak - levels[i] > least_fall) {
                falling = &s->troughs[s->trough_count++];
                *falling = (struct trough){i, peak - levels[i]};
            }
        } else if (levels[i] < levels[falling->point]) {
            *falling = (struct trough){i, peak - levels[i]};
        } else if (levels[i] - levels[falling->point] > least_fall) {
            falling = NULL;
            peak = levels[i];
        }
    }
}

/* A curve that falls again and again, and is not overdue, will fall once more. */
static size_t find_trusted_end(const struct stretch *s)
{
    if (s->trough_count < 2)
        return s->last;
    size_t longest_gap = 0;
    for (size_t i = 1; i < s->trough_count; i++) {
        size_t gap = s->troughs[i].point - s->troughs[i - 1].point;
        if (gap > longest_gap)
            longest_gap = gap;
    }
    size_t latest = s->troughs[s->trough_count - 1].point;
    size_t tenth = s->last / 10;
    if (s->last - latest > 2 * longest_gap + tenth || latest < s->last / 2)
        return s->last;
    return latest < s->last - tenth ? latest : s->last - tenth;
}

/* Whether the troughs lie so near a rising line that chance is ruled out: Student's t of its slope,
 * against a bound that is far higher when they are few. */
static bool troughs_rise(const struct stretch *s)
{
    if (s->trough_count < 3)
        return false;
    double count = (double)s->trough_count;
    double mean_x = 0;
    double mean_y = 0;
    for (size_t i = 0; i < s->trough_count; i++) {
        mean_x += (double)s->troughs[i].point / count;
        mean_y += s->curve->levels[s->troughs[i].point] / count;
    }
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (size_t i = 0; i < s->trough_count; i++) {
        double x = (double)s->troughs[i].point - mean_x;
        double y = s->curve->levels[s->troughs[i].point] - mean_y;
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    double freedom = count - 2;
    double bound = 6 + 100 / (freedom * freedom);
    return xy > 0 && xy * xy * freedom >= bound * bound * (xx * yy - xy * xy);
}

/* Whether the falls are a few spikes on a floor that rises at most points. A trace's curve is
 * drawn through its readings, so there a floor that rises at many points proves nothing. */
static bool has_only_spikes(const struct stretch *s)
{
    if (s->curve->is_sampled)
        return false;
    size_t rising = 0;
    for (size_t i = s->start; i < s->end; i++)
        rising += s->floor[i + 1] > s->floor[i];
    if (s->trough_count > 1 + (s->last - s->start) / 10 || 2 * rising <= s->end - s->start)
        return false;
    return 5 * s->start < s->last || (rising >= 10 && s->trough_count == 1);
}

static bool beats_ups_and_downs(const struct stretch *s)
{
    if (s->trough_count == 0)
        return true;
    if (12 * s->rises[0] < s->steady) /* nothing to speak of came through the first fall */
        return false;
    double falls = 0;
    for (size_t i = 0; i < s->trough_count; i++)
        falls += s->troughs[i].fall;
    double mean_fall = falls / (double)s->trough_count;
    double later_rise = 1.5 * (s->rises[1] + s->rises[2]);
    bool has_step = rise_between(s, s->start, s->end) > 1.5 * s->steady;
    if (fmin(s->steady, later_rise) >= (has_step ? 5 : 3) * mean_fall)
        return true;
    if (has_step) /* which would pass the tests below */
        return false;
    if (s->steady < s->floor[s->end] / 20) /* the ripples on a full cache */
        return false;
    /* Many points are a selection from yet more, and may miss a trough by one step. */
    double steepest = 0;
    for (size_t i = s->start; s->last > MOST_POINTS / 2 && i < s->last; i++)
        steepest = fmax(steepest, s->curve->levels[i + 1] - s->curve->levels[i]);
    if (s->trough_count > 1 && s->steady < 2 * steepest)
        return false;
    return troughs_rise(s) || has_only_spikes(s);
}

/* Whether a rise from a point only repeats one that was given back: a tooth that has yet to fall.
 */
static bool is_tooth(const struct stretch *s, size_t start, size_t until, double rise)
{
    const double *levels = s->curve->levels;
    size_t latest_fall = 0;
    double peak = 0;
    for (size_t i = 0; i <= s->last; i++) {
        if (2 * (peak - levels[i]) >= rise) {
            latest_fall = i;
            peak = 0;
        }
        peak = fmax(peak, levels[i]);
    }
    return 5 * start >= s->last && 5 * latest_fall >= s->last && latest_fall <= until;
}

/* ---- Growth in each third ---- */

static void measure_thirds(struct stretch *s)
{
    for (size_t i = 0; i <= 3; i++)
        s->borders[i] = s->start + ((s->end - s->start) * i + 1) / 3;
    double sum = 0;
    double most = 0;
    for (size_t i = 0; i < 3; i++) {
        s->rises[i] = rise_between(s, s->borders[i], s->borders[i + 1]);
        s->rates[i] = s->rises[i] / (double)(s->borders[i + 1] - s->borders[i]);
        sum += s->rises[i];
        most = fmax(most, s->rises[i]);
    }
    s->steady = fmin(sum, 2 * (sum - most));
}

static bool is_long_enough(const struct stretch *s)
{
    return s->end >= s->start + LEAST_POINTS - 1 &&
           share_of_run(s, s->start, s->end) >= LEAST_STRETCH;
}

/* False if too little of the stretch can be trusted. */
static bool measure(struct stretch *s)
{
    s->end = s->last; /* for a first measure, which says what size of fall matters */
    if (!is_long_enough(s))
        return false;
    measure_thirds(s);
    /* A late stretch may be a lull in ups and downs that came just before it. */
    size_t from = s->start > s->last / 3 ? s->start - s->last / 3 : s->start;
    find_troughs(s, from, s->steady * LEAST_FALL);
    s->end = find_trusted_end(s);
    if (!is_long_enough(s))
        return false;
    if (s->trough_count && share_of_run(s, s->start, s->end) < LEAST_STRETCH_AFTER_MORE)
        return false;
    measure_thirds(s);
    return true;
}

/* Whether the floor rose faster in the first third, or just before the stretch, than in the middle.
 * That may be start-up data, or the steep part of a cache's curve. */
static bool follows_more(const struct stretch *s)
{
    if (s->rates[0] > FASTER * s->rates[1] &&
        s->rises[0] - s->rises[1] > 2 * chance(s, s->rises[0]))
        return true;
    size_t length = s->borders[1] - s->start;
    size_t from = s->start > length ? s->start - length : 0;
    return rise_between(s, from, s->start) > s->rises[1] + 2 * chance(s, s->rises[1]);
}

static bool last_third_keeps_up(const struct stretch *s)
{
    double length = (double)(s->borders[3] - s->borders[2]);
    double doubt = chance(s, s->rises[2] + s->rises[1] / 4);
    if (!follows_more(s)) {
        /* One large step in the middle, such as a table's new array, sets no pace. */
        double step = 0;
        for (size_t i = s->borders[1]; i < s->borders[2]; i++)
            step = fmax(step, rise_between(s, i, i + 1));
        double earlier = s->rises[0] + s->rises[1];
        if (step > 2 * (s->rises[1] - step))
            earlier -= step;
        double rate = earlier / (double)(s->borders[2] - s->start);
        return s->rises[2] + doubt / 2 >= LEAST_LAST_THIRD * rate * length;
    }

    /* A short stretch shows less of a slowing down, so it is held to a closer bound. */
    double share = share_of_run(s, s->start, s->end);
    if (share < LEAST_STRETCH_AFTER_MORE)
        return false;
    double rate = s->rates[1];
    if (share < 1 || s->rates[0] < START_UP * rate)
        rate = fmax(rate, (s->rates[0] + rate) / 2);
    if (share < 0.5) /* it is one of many that are tried on a cache's long tail */
        doubt *= 2;
    return s->rises[2] - doubt >= pow(LEAST_LAST_THIRD_AFTER_MORE, share) * rate * length;
}

/* Whether the floor, by a point, has stood still for much longer than it ever did while rising. */
static bool has_stopped(const struct stretch *s, size_t end)
{
    double little = s->steady / 25;
    size_t tail = end;
    while (tail > s->start && rise_between(s, tail - 1, end) < little)
        tail--;
    size_t longest_pause = 0;
    size_t from = s->start;
    for (size_t i = s->start; i < tail; i++) {
        while (rise_between(s, from, i) >= little)
            from++;
        bool has_begun = from > s->start;
        if (has_begun && i - from > longest_pause)
            longest_pause = i - from;
    }
    size_t pause = 0;
    for (size_t i = tail; i < end; i++)
        if (s->curve->levels[i] - s->floor[i] < s->steady) /* a spike hides the floor */
            pause++;
    /* A few samples come at random, and may well leave a gap. */
    double missing = s->steady * (double)pause / (double)(s->end - s->start);
    if (s->curve->is_sampled && missing < 6)
        return false;
    return pause >= 2 && 8 * pause >= s->last && pause > 2 * longest_pause;
}

static bool beats_sampling(const struct stretch *s)
{
    if (!s->curve->is_sampled)
        return true;
    if (s->rises[2] < 2.5 * shape_noise(s->curve, s->borders[2], s->end))
        return false;
    return s->rises[1] + s->rises[2] >= 3.5 * shape_noise(s->curve, s->borders[1], s->end);
}

static bool rises_in_each_third(struct stretch *s)
{
    if (rise_between(s, s->start, s->last) < s->curve->least || !measure(s))
        return false;
    /* The first third may be far smaller than the others, as in a list that doubles. */
    double least_third = s->curve->least / 8;
    for (size_t i = 0; i < 3; i++)
        if (s->rises[i] < least_third)
            return false;
    if (s->steady < s->curve->least || s->rises[1] < fmin(s->rises[0], s->rises[2]) / 4)
        return false;
    if (!last_third_keeps_up(s) || has_stopped(s, s->end) || has_stopped(s, s->last))
        return false;
    if (is_tooth(s, s->start, s->borders[1], s->steady) || !beats_ups_and_downs(s))
        return false;
    return beats_sampling(s);
}

static struct rise rise_of_stretch(const struct stretch *s)
{
    size_t start = s->start;
    /* Under ups and downs the floor is uneven, so the stretch may have been found too late. */
    double rate = rise_between(s, start, s->end) / (double)(s->end - start);
    for (size_t i = 0; s->trough_count > 1 && i < start; i++) {
        double expected = rate * (double)(start - i);
        double rise = rise_between(s, i, start);
        if (rise <= FASTER * expected && FASTER * rise >= expected)
            start = i;
    }
    /* Past the trusted end, no more counts than the same rate would add. */
    double at_same_rate =
        rise_between(s, start, s->end) * (double)(s->last - start) / (double)(s->end - start);
    return (struct rise){TREND_GROWING, start, fmin(rise_between(s, start, s->last), at_same_rate),
                         false};
}

/* The longest stretch is wanted, but one without start-up data if there is such. */
static bool find_stretch(struct stretch *s, struct rise *rise)
{
    bool found = false;
    for (s->start = 0; s->start < s->last; s->start += s->last / STARTS + 1) {
        while (s->start < s->last && rise_between(s, s->start, s->start + 1) <= 0)
            s->start++;
        if (!rises_in_each_third(s))
            continue;
        double usual = fmax(s->rises[1], s->rises[2]);
        double unevenness = s->trough_count > 1 ? 2 * FASTER : FASTER; /* a third has whole teeth */
        if (s->rises[0] <= unevenness * usual + 3 * chance(s, usual)) {
            *rise = rise_of_stretch(s);
            return true;
        }
        if (!found)
            *rise = (struct rise){TREND_GROWING, s->borders[1], s->rises[1] + s->rises[2], false};
        found = true;
    }
    return found;
}

/* ---- Growth in batches ---- */

struct batch {
    size_t from, to;
    double amount;
};

/* A batch is a run of steps that rise, with no pause in it. Those too small to trust are left out.
 */
static size_t list_batches(const struct stretch *s, double least, struct batch *batches)
{
    double usual_step = rise_between(s, 0, s->last) / (double)s->last;
    size_t count = 0;
    for (size_t i = 0; i < s->last; i++) {
        if (rise_between(s, i, i + 1) <= usual_step / 4)
            continue;
        if (count == 0 || share_of_run(s, batches[count - 1].to, i) >= BATCH_GAP)
            batches[count++].from = i;
        batches[count - 1].to = i + 1;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct batch batch = batches[i];
        batch.amount = rise_between(s, batch.from, batch.to);
        if (batch.amount >= least + 4 * shape_noise(s->curve, batch.from, batch.to))
            batches[kept++] = batch;
    }
    return kept;
}

static bool find_batches(struct stretch *s, struct rise *rise)
{
    double largest_fall = 0;
    for (size_t i = 0; i <= s->last; i++)
        largest_fall = fmax(largest_fall, s->curve->levels[i] - s->floor[i]);
    struct batch batches[MOST_POINTS];
    size_t count = list_batches(s, fmax(s->curve->least / 3, 2 * largest_fall), batches);
    if (count < 3)
        return false;
    const struct batch *first = &batches[0];
    const struct batch *latest = &batches[count - 1];
    if (count > 3 && first->amount > 3 * latest->amount) { /* start-up data */
        first++;
        count--;
    }

    double amount = 0;
    size_t busy = 0;
    size_t longest_gap = 0;
    for (const struct batch *batch = first; batch <= latest; batch++) {
        amount += batch->amount;
        busy += batch->to - batch->from;
        if (batch > first && batch->from - batch[-1].to > longest_gap)
            longest_gap = batch->from - batch[-1].to;
    }
    double whole = rise_between(s, first->from, s->last);
    size_t span = latest->to - first->from;
    if (amount < s->curve->least || amount < MOST_OF * whole || 3 * busy > 2 * span)
        return false;
    if (share_of_run(s, first->from, latest->to) < LEAST_BATCH_SPAN)
        return false;
    if ((double)(s->last - latest->to) > OVERDUE * (double)longest_gap)
        return false;
    /* A few samples that come at random fall into clumps too. */
    if (s->curve->is_sampled && amount < LEAST_SAMPLED_BATCH * (double)count)
        return false;
    double earlier = (amount - latest->amount) / (double)(count - 1);
    if (latest->amount + chance(s, earlier) < earlier / 3)
        return false;
    *rise = (struct rise){TREND_GROWING, first->from, whole, true};
    return true;
}

/* ---- The whole ---- */

/* Whether the floor has begun to rise near the end, and to a height that the curve never had. */
static bool find_beginning(struct stretch *s, size_t third, struct rise *rise)
{
    const struct curve *curve = s->curve;
    double late = rise_between(s, third, s->last);
    double above_earlier = curve->levels[s->last] - curve_peak(curve, third);
    if (above_earlier < curve->least + 3 * shape_noise(curve, third, s->last))
        return false;
    if (late <= rise_between(s, s->last - 2 * (s->last - third), third))
        return false;
    find_troughs(s, 0, late / 3);
    if (s->trough_count > 0)
        return false;

    /* One step is only a step. */
    size_t rising_steps = 0;
    for (size_t i = s->last - s->last / 12 - 3; i < s->last; i++)
        if (rise_between(s, i, i + 1) > late / 20)
            rising_steps++;
    if (rising_steps < 3)
        return false;
    size_t start = third;
    while (rise_between(s, third, start + 1) <= late / 50)
        start++;
    *rise = (struct rise){TREND_UNCLEAR, start, late, false};
    return true;
}

/* Whether a curve that does not keep growing has enough in it to show that. */
static bool has_settled(struct stretch *s, size_t third)
{
    const struct curve *curve = s->curve;
    if (curve_peak(curve, third) - curve->levels[s->last] >= curve->least)
        return true;
    if (curve->levels[s->last] < curve->least)
        return false;

    double whole = rise_between(s, 0, s->last);
    double late = rise_between(s, third, s->last);
    if (whole / 3 - late > 3 * chance(s, whole * 2 / 9))
        return true;
    if (rise_between(s, s->last - s->last / 6, s->last) <= whole / 100)
        return true;
    if (rise_between(s, s->last - 1 - s->last / 20, s->last) >= MOST_OF * whole) /* a last step */
        return true;
    find_troughs(s, 0, fmax(late / 3, 3 * shape_noise(curve, third, s->last)));
    return s->trough_count > 0;
}

struct rise shape_judge(const struct curve *curve)
{
    assert(curve->count >= LEAST_POINTS);
    struct stretch s = {.curve = curve, .last = curve->count - 1};
    s.floor[s.last] = curve->levels[s.last];
    for (size_t i = s.last; i-- > 0;)
        s.floor[i] = fmin(curve->levels[i], s.floor[i + 1]);

    struct rise steady = {0};
    struct rise batches;
    bool is_steady = find_stretch(&s, &steady);
    if (find_batches(&s, &batches) && batches.amount >= MOST_OF * steady.amount)
        return batches;
    if (is_steady)
        return steady;

    size_t last_third = s.last - (s.last + 1) / 3;
    struct rise beginning;
    if (find_beginning(&s, last_third, &beginning))
        return beginning;
    return (struct rise){.trend = has_settled(&s, last_third) ? TREND_SETTLED : TREND_THIN};
}
