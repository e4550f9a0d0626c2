/* Adds up spans by function. A span's parent is the innermost earlier span of its track that holds
 * it, which for an interrupt is the call that it interrupted. */
#include "answer/lanes.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/cancel.h"
#include "query/plan.h"

/* Times here are whole steps of the profile's clock, so that their sums are exact. */
struct lane_sums {
    const char *name;
    int64_t calls;
    double total, self, sum, longest, first_start;
    const struct span *longest_call;
    size_t open; /* calls that are on the stack */
};

struct open_call {
    const struct span *span;
    uint32_t lane; /* NO_LANE if it is not selected */
    double self;
};

struct measure {
    const struct profile *profile;
    struct timeline *timeline;
    const struct side *side;
    double steps;     /* in one time unit */
    struct map lanes; /* by frame */
    struct map by_name;
    ARRAY(struct lane_sums) sums;
    ARRAY(struct open_call) stack;
};

static double steps_between(const struct measure *measure, double start, double end)
{
    return fmax(0, round(end * measure->steps) - round(start * measure->steps));
}

/* The name of a frame's function, in the timeline's texts. */
static name_id add_name(struct measure *measure, const struct frame *frame, struct error *err)
{
    const char *name = profile_name(measure->profile, frame->name);
    char address[24];
    if (!name) {
        snprintf(address, sizeof address, "0x%08" PRIx64,
                 frame->flags & FRAME_ENTRY ? frame->entry : frame->address);
        name = address;
    }
    return names_add_text(&measure->timeline->texts, name, err);
}

static bool add_lane(struct measure *measure, uint32_t frame, struct error *err)
{
    name_id id = add_name(measure, &measure->profile->frames.items[frame], err);
    if (!id)
        return false;
    uint32_t lane = map_get(&measure->by_name, id);
    if (lane == MAP_NONE) {
        lane = (uint32_t)measure->sums.count;
        struct lane_sums sums = {.name = names_text(&measure->timeline->texts, id),
                                 .first_start = INFINITY};
        if (!array_push(&measure->sums, sums) || !map_put(&measure->by_name, id, lane))
            return error_memory(err);
    }
    if (!map_put(&measure->lanes, frame, lane))
        return error_memory(err);
    return true;
}

static bool find_lane(struct measure *measure, const struct span *span, uint32_t *lane,
                      struct error *err)
{
    *lane = NO_LANE;
    if (!drilldown_selects(&measure->side->drilldown, span->node))
        return true;
    uint32_t frame = measure->profile->trees[MAIN_TREE].nodes.items[span->node].frame;
    if (map_get(&measure->lanes, frame) == MAP_NONE && !add_lane(measure, frame, err))
        return false;
    *lane = map_get(&measure->lanes, frame);
    return true;
}

static void close_call(struct measure *measure)
{
    const struct open_call *call = &measure->stack.items[--measure->stack.count];
    if (call->lane == NO_LANE)
        return;
    measure->sums.items[call->lane].self += fmax(0, call->self);
    measure->sums.items[call->lane].open--;
}

static bool holds(const struct span *outer, const struct span *inner)
{
    return outer->track == inner->track && outer->start <= inner->start && inner->end <= outer->end;
}

static bool open_call(struct measure *measure, const struct span *span, uint32_t lane)
{
    const struct timeline *timeline = measure->timeline;
    double within =
        steps_between(measure, fmax(span->start, timeline->start), fmin(span->end, timeline->end));
    while (measure->stack.count &&
           !holds(measure->stack.items[measure->stack.count - 1].span, span))
        close_call(measure);
    if (measure->stack.count)
        measure->stack.items[measure->stack.count - 1].self -= within;
    if (lane != NO_LANE) {
        struct lane_sums *sums = &measure->sums.items[lane];
        double whole = steps_between(measure, span->start, span->end);
        sums->calls++;
        if (sums->open == 0) /* a recursive call lies within the outer one */
            sums->total += within;
        sums->open++;
        sums->sum += whole;
        if (!sums->longest_call || whole > sums->longest) {
            sums->longest = whole;
            sums->longest_call = span;
        }
        sums->first_start = fmin(sums->first_start, span->start);
    }
    return array_push(&measure->stack, (struct open_call){span, lane, within});
}

/* A call that only ends as the stretch starts, or starts as it ends, is not in it. */
static bool touches(const struct timeline *timeline, const struct span *span)
{
    if (span->start == span->end || timeline->start == timeline->end)
        return span->start <= timeline->end && span->end >= timeline->start;
    return span->start < timeline->end && span->end > timeline->start;
}

/* The time of a hidden call is its caller's own. */
static bool is_hidden(const struct measure *measure, const struct span *span)
{
    struct step_run steps = selection_steps(&measure->side->selection, span->node);
    return steps.first == steps.end;
}

static bool add_up_spans(struct measure *measure, uint32_t *lanes, struct error *err)
{
    for (size_t i = 0; i < measure->profile->spans.count; i++) {
        if (!cancel_check_step(i, err))
            return false;
        const struct span *span = &measure->profile->spans.items[i];
        lanes[i] = NO_LANE;
        if (!touches(measure->timeline, span) || is_hidden(measure, span))
            continue;
        if (!find_lane(measure, span, &lanes[i], err))
            return false;
        if (!open_call(measure, span, lanes[i]))
            return error_memory(err);
    }
    while (measure->stack.count)
        close_call(measure);
    return true;
}

static bool make_lanes(const struct measure *measure, struct error *err)
{
    struct timeline *timeline = measure->timeline;
    if (!(timeline->lanes = array_new(measure->sums.count, sizeof *timeline->lanes)))
        return error_memory(err);
    for (size_t i = 0; i < measure->sums.count; i++) {
        const struct lane_sums *sums = &measure->sums.items[i];
        timeline->lanes[timeline->count++] = (struct lane){
            .name = sums->name,
            .calls = sums->calls,
            .total = sums->total / measure->steps,
            .self = sums->self / measure->steps,
            .mean = sums->sum / (double)sums->calls / measure->steps,
            .longest = sums->longest / measure->steps,
            .longest_start = sums->longest_call->start,
            .longest_end = sums->longest_call->end,
            .first_start = sums->first_start,
        };
    }
    return true;
}

uint32_t *lanes_measure(struct engine *engine, const struct query *query, struct timeline *timeline,
                        struct error *err)
{
    const struct profile *profile = engine_profile(engine);
    struct plan plan;
    struct measure measure = {
        .profile = profile,
        .timeline = timeline,
        .side = &plan.sides[SIDE_MAIN],
        .steps = profile->clock_steps,
    };
    uint32_t *lanes = array_new(profile->spans.count, sizeof *lanes);
    if (!lanes) {
        error_memory(err);
        return NULL;
    }
    bool ok = plan_open(&plan, engine, query, PLAN_DRILLDOWN | PLAN_NO_BASE, err);
    if (ok)
        ok = add_up_spans(&measure, lanes, err);
    if (ok)
        ok = make_lanes(&measure, err);
    plan_close(&plan);
    map_free(&measure.lanes);
    map_free(&measure.by_name);
    array_free(&measure.sums);
    array_free(&measure.stack);
    if (ok)
        return lanes;
    free(lanes);
    return NULL;
}
