/* Spans as Perfetto's nested slices. Those of one thread must nest, so spans that merely overlap,
 * as the records of parallel threads in one log do, spill onto further threads. */
#include <math.h>

#include "base/text.h"
#include "export/merged.h"
#include "export/perfetto.h"

#define LANE_LIMIT 256 /* for one track; a span that fits none is shown as an instant */

struct slice {
    int64_t start, end;
    uint32_t node;
};

struct lane {
    pftrace_track thread;
    int64_t clock;            /* the time of its latest begin or end */
    ARRAY(struct slice) open; /* outermost first */
};

struct lanes {
    ARRAY(struct lane) all;
    size_t latest; /* the one that took the last slice */
};

struct slices {
    struct perfetto *perfetto;
    struct lanes *tracks; /* one for each of the profile's */
    uint8_t *shown;       /* by node */
    struct buffer text;
};

static void end_slice(struct slices *slices, struct lane *lane)
{
    lane->clock = lane->open.items[--lane->open.count].end;
    pftrace_end(slices->perfetto->trace, lane->thread, lane->clock);
}

/* Times cannot tell whether a slice of no length at another's end is in it, but the stacks can. */
static bool is_over(const struct slices *slices, const struct slice *open, const struct slice *next)
{
    const uint32_t *ends = slices->perfetto->profile->trees[0].ends;
    bool is_inside =
        next->end == open->end && next->node > open->node && next->node < ends[open->node];
    return open->end < next->start || (open->end == next->start && !is_inside);
}

/* Ends the lane's slices that are over, and tells whether the next can then begin in it. */
static bool make_room(struct slices *slices, struct lane *lane, const struct slice *next)
{
    while (lane->open.count && is_over(slices, &lane->open.items[lane->open.count - 1], next))
        end_slice(slices, lane);
    return next->start >= lane->clock &&
           (!lane->open.count || next->end <= lane->open.items[lane->open.count - 1].end);
}

/* The lane of its parent, or else the first with room; one past the last if none has. */
static size_t choose_lane(struct slices *slices, struct lanes *lanes, const struct slice *slice)
{
    struct lane *all = lanes->all.items;
    if (lanes->all.count && make_room(slices, &all[lanes->latest], slice) &&
        all[lanes->latest].open.count)
        return lanes->latest;
    size_t index = 0;
    while (index < lanes->all.count && !make_room(slices, &all[index], slice))
        index++;
    return index;
}

static bool add_lane(struct slices *slices, uint16_t track)
{
    struct perfetto *perfetto = slices->perfetto;
    struct lanes *lanes = &slices->tracks[track];
    const char *name = perfetto->profile->tracks.items[track];
    buffer_clear(&slices->text);
    text_append_printable(&slices->text, name && *name ? name : "Calls");
    if (lanes->all.count)
        buffer_printf(&slices->text, " (%zu)", lanes->all.count + 1);
    pftrace_track thread =
        pftrace_add_thread(perfetto->trace, perfetto->process, buffer_text(&slices->text), 0);
    return array_push(&lanes->all, (struct lane){.thread = thread});
}

static const char *slice_name(struct slices *slices, uint32_t node)
{
    const struct profile *profile = slices->perfetto->profile;
    buffer_clear(&slices->text);
    merged_frame_label(profile, &profile->frames.items[profile->trees[0].nodes.items[node].frame],
                       &slices->text);
    return buffer_text(&slices->text);
}

/* False when memory runs out. */
static bool write_span(struct slices *slices, const struct span *span)
{
    struct perfetto *perfetto = slices->perfetto;
    if (!slices->shown[span->node] || span->end < perfetto->start || span->start > perfetto->end)
        return true;
    struct slice slice = {perfetto_time(perfetto, fmax(span->start, perfetto->start)),
                          perfetto_time(perfetto, fmin(span->end, perfetto->end)), span->node};
    struct lanes *lanes = &slices->tracks[span->track];
    size_t index = choose_lane(slices, lanes, &slice);
    if (index == LANE_LIMIT) {
        pftrace_instant(perfetto->trace, perfetto->process, slice_name(slices, slice.node),
                        slice.start);
        pftrace_arg_int(perfetto->trace, "duration", slice.end - slice.start);
        return true;
    }
    if (index == lanes->all.count && !add_lane(slices, span->track))
        return false;

    lanes->latest = index;
    struct lane *lane = &lanes->all.items[index];
    lane->clock = slice.start;
    pftrace_begin(perfetto->trace, lane->thread, slice_name(slices, slice.node), slice.start);
    return array_push(&lane->open, slice);
}

static void finish_lanes(struct slices *slices, struct lanes *lanes)
{
    for (size_t i = 0; i < lanes->all.count; i++) {
        struct lane *lane = &lanes->all.items[i];
        while (lane->open.count)
            end_slice(slices, lane);
        array_free(&lane->open);
    }
    array_free(&lanes->all);
}

static bool write_spans(struct slices *slices, struct error *err)
{
    const struct profile *profile = slices->perfetto->profile;
    slices->tracks = array_new(profile->tracks.count, sizeof *slices->tracks);
    if (!slices->tracks)
        return error_memory(err);
    bool ok = true;
    for (size_t i = 0; ok && i < profile->spans.count; i++)
        ok = write_span(slices, &profile->spans.items[i]);
    for (size_t i = 0; i < profile->tracks.count; i++)
        finish_lanes(slices, &slices->tracks[i]);
    free(slices->tracks);
    return (ok && !slices->text.failed) || error_memory(err);
}

/* The engine leaves hidden frames out of the stacks that it gives. */
static bool drop_if_hidden(void *context, const struct stack *stack, struct error *err)
{
    (void)err;
    struct slices *slices = context;
    const struct profile *profile = stack->profile;
    uint32_t frame = profile->trees[0].nodes.items[stack->node].frame;
    if (!stack->depth || stack->entries[0].frame != &profile->frames.items[frame])
        slices->shown[stack->node] = false;
    return true;
}

static bool select_nodes(struct slices *slices, struct error *err)
{
    const struct perfetto *perfetto = slices->perfetto;
    struct query query = perfetto->query;
    query.at = query.from = query.to = (struct moment){0};
    query.metric = "calls";
    slices->shown = query_selected_nodes(perfetto->engine, &query, err);
    if (!slices->shown)
        return false;
    slices->shown[ROOT_NODE] = false;
    return query_stacks(perfetto->engine, &query, NULL, 0, drop_if_hidden, slices, NULL, err);
}

bool perfetto_write_slices(struct perfetto *perfetto, struct error *err)
{
    if (!perfetto->profile->has_spans)
        return true;
    struct slices slices = {.perfetto = perfetto};
    bool ok = profile_need(perfetto->profile, PART_TREE, 0, err) &&
              profile_need(perfetto->profile, PART_SPANS, 0, err) && select_nodes(&slices, err) &&
              write_spans(&slices, err);
    free(slices.shown);
    buffer_free(&slices.text);
    return ok;
}
