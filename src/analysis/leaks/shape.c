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

#include "analysis/leaks/stretch.h"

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
    troughs_find(s, 0, late / 3);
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
    size_t sixth = s->last - s->last / 6;
    bool would_show = whole / 6 > 2 * shape_noise(curve, sixth, s->last);
    if (would_show && rise_between(s, sixth, s->last) <= whole / 100)
        return true;
    if (rise_between(s, s->last - 1 - s->last / 20, s->last) >= MOST_OF * whole) /* a last step */
        return true;
    troughs_find(s, 0, fmax(late / 3, 3 * shape_noise(curve, third, s->last)));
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
    bool is_steady = steady_find(&s, &steady);
    if (batches_find(&s, &batches) && batches.amount >= MOST_OF * steady.amount)
        return batches;
    if (is_steady)
        return steady;

    size_t last_third = s.last - (s.last + 1) / 3;
    struct rise beginning;
    if (find_beginning(&s, last_third, &beginning))
        return beginning;
    return (struct rise){.trend = has_settled(&s, last_third) ? TREND_SETTLED : TREND_THIN};
}
