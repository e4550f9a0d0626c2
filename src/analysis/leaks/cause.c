/* The footprint says how much of the growth is in OCaml's heap and how much is outside. The
 * verdicts say how much of each is in use, and how much garbage waits in it at the most. What is
 * left of the heap is free space. What is left outside was freed, as far as that much had once been
 * claimed, and is otherwise unaccounted for. */
#include "analysis/leaks/cause.h"

#include <math.h>

#define LEAST_CAUSE 8e6 /* bytes */
#define NOTABLE_SHARE 0.25
#define OUTSIDE_SHARE 0.1 /* of the size */
#define NOISE_ERRORS 4

struct growth_span cause_choose_span(const struct profile *profile,
                                     const struct footprint *footprint, int64_t first_tick,
                                     int64_t last_tick)
{
    const struct axis_point *snapshots = profile->snapshots.items;
    struct growth_span span = {0, footprint->count - 1, 0};
    while (span.last > 0 && snapshots[span.last].tick > last_tick)
        span.last--;
    while (span.first < span.last && snapshots[span.first].tick < first_tick)
        span.first++;

    double end = snapshots[span.last].time;
    double late = end - (end - snapshots[span.first].time) / 4;
    span.moment = span.last;
    for (size_t i = span.last; i > span.first && snapshots[i].time >= late; i--)
        if (footprint->points[i].resident > footprint->points[span.moment].resident)
            span.moment = i;
    return span;
}

static int64_t take(int64_t wanted, int64_t *left)
{
    int64_t taken = wanted < *left ? wanted : *left;
    if (taken < 0)
        return 0;
    *left -= taken;
    return taken;
}

static int64_t rise_of(const struct footprint *footprint, struct growth_span span,
                       enum footprint_part part)
{
    return footprint->points[span.moment].parts[part] - footprint->points[span.first].parts[part];
}

static int64_t most_claimed(const struct footprint *footprint, size_t last)
{
    int64_t most = 0;
    for (size_t i = 0; i <= last; i++)
        if (footprint->points[i].claimed > most)
            most = footprint->points[i].claimed;
    return most;
}

/* Whether the size has outgrown all that the heap and malloc ever claimed, after the first third of
 * the events. A sample more or less must not be enough for that. */
static bool grows_outside(const struct profile *profile, const struct footprint *footprint,
                          struct growth_span span)
{
    const struct axis_point *snapshots = profile->snapshots.items;
    uint32_t first_tick = snapshots[span.first].tick;
    uint32_t third = first_tick + (snapshots[span.moment].tick - first_tick) / 3;
    size_t early = span.first;
    while (snapshots[early].tick < third)
        early++;

    const struct footprint_point *then = &footprint->points[early];
    const struct footprint_point *now = &footprint->points[span.moment];
    double claimed = (double)most_claimed(footprint, span.moment);
    double rise = (double)(now->resident - then->resident);
    rise -= claimed - (double)most_claimed(footprint, early);
    rise = fmin(rise, (double)(now->parts[FOOTPRINT_OTHER] - then->parts[FOOTPRINT_OTHER]));

    double noise = NOISE_ERRORS * sqrt(claimed * profile->metrics[0].scale);
    return rise >= fmax(fmax(LEAST_CAUSE, noise), OUTSIDE_SHARE * (double)now->resident);
}

static int64_t count_cycles(const struct profile *profile, struct growth_span span)
{
    const struct counter *cycles = profile_counter_in_role(profile, COUNTER_MAJOR_CYCLES);
    if (!cycles || span.last >= cycles->values.count)
        return -1;
    int64_t before = cycles->values.items[span.first];
    int64_t after = cycles->values.items[span.last];
    return 0 <= before && before <= after ? after - before : -1;
}

/* From the first heap snapshot in the span to the last. */
static int64_t rise_of_reachable(const struct profile *profile, struct growth_span span)
{
    const struct counter *reachable = profile_counter_in_role(profile, COUNTER_REACHABLE);
    if (!reachable)
        return 0;
    const int64_t *values = reachable->values.items;
    size_t first = span.first;
    while (first < span.moment && values[first] <= 0)
        first++;
    return values[first] > 0 && values[span.moment] > 0 ? values[span.moment] - values[first] : 0;
}

static void choose_causes(struct process_growth *growth)
{
    double whole = (double)(growth->to_bytes - growth->from_bytes);
    for (enum growth_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        double part = (double)growth->parts[cause];
        growth->is_notable[cause] = part >= LEAST_CAUSE && part >= NOTABLE_SHARE * whole;
        if (!growth->is_notable[cause])
            continue;
        if (growth->cause == CAUSE_COUNT || growth->parts[cause] > growth->parts[growth->cause])
            growth->cause = cause;
    }
}

struct process_growth cause_divide_growth(const struct profile *profile,
                                          const struct footprint *footprint,
                                          struct growth_span span,
                                          const struct hearing hearings[REALM_COUNT])
{
    struct process_growth growth = {
        .is_known = true,
        .from_bytes = footprint->points[span.first].resident,
        .to_bytes = footprint->points[span.moment].resident,
        .cause = CAUSE_COUNT,
        .garbage_line = hearings[REALM_FINALISED].garbage_line,
        .major_cycles = count_cycles(profile, span),
        .grows_outside = grows_outside(profile, footprint, span),
    };
    int64_t *parts = growth.parts;
    int64_t outside = growth.to_bytes - growth.from_bytes;
    int64_t heap =
        take(rise_of(footprint, span, FOOTPRINT_LIVE) + rise_of(footprint, span, FOOTPRINT_HEAP),
             &outside);
    if (footprint->knows[FOOTPRINT_LIVE]) {
        int64_t data = take(hearings[REALM_HEAP].in_use, &heap);
        parts[CAUSE_UNJUDGED] = take(hearings[REALM_HEAP].unjudged, &data);
        parts[CAUSE_LIVE_DATA] = data;
        parts[CAUSE_GARBAGE] = take(hearings[REALM_HEAP].garbage, &heap);
        parts[CAUSE_FREE_HEAP] = heap;
    } else {
        parts[CAUSE_LIVE_DATA] = take(rise_of_reachable(profile, span), &heap);
        parts[CAUSE_UNSAMPLED_HEAP] = heap;
    }

    const struct footprint_point *now = &footprint->points[span.moment];
    int64_t native = rise_of(footprint, span, FOOTPRINT_NATIVE);
    int64_t given_back = most_claimed(footprint, span.moment) - now->claimed;
    int64_t waiting = hearings[REALM_FINALISED].garbage;
    int64_t in_use = hearings[REALM_MALLOC].in_use + hearings[REALM_FINALISED].in_use;
    if (in_use > native)
        in_use = native;
    if (in_use < native - waiting)
        in_use = native - waiting;
    int64_t explained = take(native + given_back, &outside);
    in_use = take(in_use, &explained);
    parts[CAUSE_NATIVE_UNJUDGED] = take(hearings[REALM_FINALISED].unjudged, &in_use);
    parts[CAUSE_NATIVE] = in_use;
    parts[CAUSE_NATIVE_GARBAGE] = take(waiting, &explained);
    parts[CAUSE_FREED] = explained;
    parts[CAUSE_UNACCOUNTED] = outside > 0 ? outside : 0;
    choose_causes(&growth);
    return growth;
}
