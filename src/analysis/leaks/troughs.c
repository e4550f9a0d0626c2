/* A curve's own ups and downs: a sawtooth, garbage between snapshots, or a spike. Its floor rises
 * at the end by itself, since nothing has come yet to bring it down. These tests tell that from
 * growth. */
#include "analysis/leaks/stretch.h"

void troughs_find(struct stretch *s, size_t from, double least_fall)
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

size_t troughs_trusted_end(const struct stretch *s)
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

bool troughs_are_outgrown(const struct stretch *s)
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

bool troughs_show_tooth(const struct stretch *s)
{
    const double *levels = s->curve->levels;
    size_t latest_fall = 0;
    double peak = 0;
    for (size_t i = 0; i <= s->last; i++) {
        if (2 * (peak - levels[i]) >= s->steady) {
            latest_fall = i;
            peak = 0;
        }
        peak = fmax(peak, levels[i]);
    }
    return 5 * s->start >= s->last && 5 * latest_fall >= s->last && latest_fall <= s->borders[1];
}
