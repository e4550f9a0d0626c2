/* Growth in each third of a stretch. Here are the thirds of three curves, from the start of the
 * run:
 *
 *     a leak                        33   35   32    grows
 *     a cache of random keys        74   19    5    the last third lags
 *     start-up data, then a leak   500   10   11    grows, from a later start
 */
#include "analysis/leaks/stretch.h"

#define STARTS 40 /* places in the run from which a stretch is tried */

/* As shares of the run. */
#define LEAST_STRETCH 0.12
#define LEAST_STRETCH_AFTER_MORE (1 / 3.0) /* where it follows a faster rise */

/* What the last third's rate must be, as a share of the earlier rate. A cache that gets ever fewer
 * new keys falls short of the second. */
#define LEAST_LAST_THIRD 0.5
#define LEAST_LAST_THIRD_AFTER_MORE 0.55
#define FASTER 1.5
#define START_UP 4 /* a first third that is this much faster is no part of the same curve */

/* Smaller falls make no trough. They are shares of the rise. */
#define LEAST_FALL (1 / 32.0)
#define LEAST_SAMPLED_FALL (1 / 8.0)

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
    double least_fall = s->curve->is_sampled ? LEAST_SAMPLED_FALL : LEAST_FALL;
    troughs_find(s, from, least_fall * s->steady);
    s->end = troughs_trusted_end(s);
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
    if (troughs_show_tooth(s) || !troughs_are_outgrown(s))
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

bool steady_find(struct stretch *s, struct rise *rise)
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
