/* Spans as Perfetto's nested slices. Those of one thread must nest, so spans that merely overlap,
 * as the records of parallel threads in one log do, spill onto further threads. */
#include <math.h>

#include "answer/stacks.h"
#include "answer/timeline.h"
#include "base/cancel.h"
#include "base/text.h"
#include "export/merged.h"
#include "export/perfetto.h"

#define THREAD_LIMIT 256 /* for one track; a span that fits none is shown as an instant */

struct perfetto_slice {
    int64_t start, end;
    uint32_t node;
};

struct thread {
    pftrace_track track;
    int64_t clock;                     /* the time of its latest begin or end */
    ARRAY(struct perfetto_slice) open; /* outermost first */
};

struct threads {
    ARRAY(struct thread) all;
    size_t latest; /* the one that took the last slice */
};

struct slices {
    struct perfetto *perfetto;
    struct threads *tracks; /* one for each of the profile's */
    uint8_t *selected;      /* by span */
    uint8_t *hidden;        /* by node */
    struct buffer text;
};

static void end_slice(struct slices *slices, struct thread *thread)
{
    thread->clock = thread->open.items[--thread->open.count].end;
    pftrace_end(slices->perfetto->trace, thread->track, thread->clock);
}

/* Times cannot tell whether a slice of no length at another's end is in it, but the stacks can. */
static bool is_over(const struct slices *slices, const struct perfetto_slice *open,
                    const struct perfetto_slice *next)
{
    const uint32_t *ends = slices->perfetto->profile->trees[MAIN_TREE].ends;
    bool is_inside =
        next->end == open->end && next->node > open->node && next->node < ends[open->node];
    return open->end < next->start || (open->end == next->start && !is_inside);
}

/* Ends the thread's slices that are over, and tells whether the next can then begin in it. */
static bool make_room(struct slices *slices, struct thread *thread,
                      const struct perfetto_slice *next)
{
    while (thread->open.count && is_over(slices, &thread->open.items[thread->open.count - 1], next))
        end_slice(slices, thread);
    return next->start >= thread->clock &&
           (!thread->open.count || next->end <= thread->open.items[thread->open.count - 1].end);
}

/* The thread of its parent, or else the first with room; one past the last if none has. */
static size_t choose_thread(struct slices *slices, struct threads *threads,
                            const struct perfetto_slice *slice)
{
    struct thread *all = threads->all.items;
    if (threads->all.count && make_room(slices, &all[threads->latest], slice) &&
        all[threads->latest].open.count)
        return threads->latest;
    size_t index = 0;
    while (index < threads->all.count && !make_room(slices, &all[index], slice))
        index++;
    return index;
}

static bool add_thread(struct slices *slices, uint16_t track)
{
    struct perfetto *perfetto = slices->perfetto;
    struct threads *threads = &slices->tracks[track];
    const char *name = perfetto->profile->tracks.items[track];
    buffer_clear(&slices->text);
    text_append_printable(&slices->text, name && *name ? name : "Calls");
    if (threads->all.count)
        buffer_printf(&slices->text, " (%zu)", threads->all.count + 1);
    pftrace_track added =
        pftrace_add_thread(perfetto->trace, perfetto->process, buffer_text(&slices->text), 0);
    return array_push(&threads->all, (struct thread){.track = added});
}

static const char *slice_name(struct slices *slices, uint32_t node)
{
    const struct profile *profile = slices->perfetto->profile;
    buffer_clear(&slices->text);
    merged_frame_label(profile,
                       &profile->frames.items[profile->trees[MAIN_TREE].nodes.items[node].frame],
                       &slices->text);
    return buffer_text(&slices->text);
}

/* False when memory runs out. */
static bool write_span(struct slices *slices, const struct span *span)
{
    struct perfetto *perfetto = slices->perfetto;
    struct perfetto_slice slice = {perfetto_time(perfetto, fmax(span->start, perfetto->start)),
                                   perfetto_time(perfetto, fmin(span->end, perfetto->end)),
                                   span->node};
    struct threads *threads = &slices->tracks[span->track];
    size_t index = choose_thread(slices, threads, &slice);
    if (index == THREAD_LIMIT) {
        pftrace_instant(perfetto->trace, perfetto->process, slice_name(slices, slice.node),
                        slice.start);
        pftrace_arg_int(perfetto->trace, "duration", slice.end - slice.start);
        return true;
    }
    if (index == threads->all.count && !add_thread(slices, span->track))
        return false;

    threads->latest = index;
    struct thread *thread = &threads->all.items[index];
    thread->clock = slice.start;
    pftrace_begin(perfetto->trace, thread->track, slice_name(slices, slice.node), slice.start);
    return array_push(&thread->open, slice);
}

static void finish_threads(struct slices *slices, struct threads *threads)
{
    for (size_t i = 0; i < threads->all.count; i++) {
        struct thread *thread = &threads->all.items[i];
        while (thread->open.count)
            end_slice(slices, thread);
        array_free(&thread->open);
    }
    array_free(&threads->all);
}

static bool write_spans(struct slices *slices, struct error *err)
{
    const struct profile *profile = slices->perfetto->profile;
    slices->tracks = array_new(profile->tracks.count, sizeof *slices->tracks);
    if (!slices->tracks)
        return error_memory(err);
    bool ok = true;
    for (size_t i = 0; ok && i < profile->spans.count; i++) {
        const struct span *span = &profile->spans.items[i];
        ok = cancel_check_step(i, err);
        if (ok && slices->selected[i] && !slices->hidden[span->node] && !write_span(slices, span))
            ok = error_memory(err);
    }
    for (size_t i = 0; i < profile->tracks.count; i++)
        finish_threads(slices, &slices->tracks[i]);
    free(slices->tracks);
    if (ok && slices->text.failed)
        return error_memory(err);
    return ok;
}

/* The engine leaves hidden frames out of the stacks that it gives. */
static bool note_if_hidden(void *context, const struct stack *stack, struct error *err)
{
    (void)err;
    struct slices *slices = context;
    const struct profile *profile = stack->profile;
    uint32_t frame = profile->trees[MAIN_TREE].nodes.items[stack->node].frame;
    if (!stack->depth || stack->entries[0].frame != &profile->frames.items[frame])
        slices->hidden[stack->node] = true;
    return true;
}

static bool select_spans(struct slices *slices, struct error *err)
{
    const struct perfetto *perfetto = slices->perfetto;
    struct query query = perfetto->query;
    if (!query_is_range(&query))
        query.to = query.at;
    query.at = (struct moment){0};
    slices->selected = query_selected_spans(perfetto->engine, &query, err);
    if (!slices->selected)
        return false;
    slices->hidden =
        array_new(perfetto->profile->trees[MAIN_TREE].nodes.count, sizeof *slices->hidden);
    if (!slices->hidden)
        return error_memory(err);

    query.from = query.to = (struct moment){0};
    const char *const metrics[] = {perfetto->summary.metric->name, metric_roles[ROLE_CALLS].name};
    return query_stacks(perfetto->engine, &query, metrics, COUNT_OF(metrics), note_if_hidden,
                        slices, NULL, err);
}

bool perfetto_write_slices(struct perfetto *perfetto, struct error *err)
{
    if (!perfetto->profile->traits.has_spans)
        return true;
    struct slices slices = {.perfetto = perfetto};
    bool ok = select_spans(&slices, err) && write_spans(&slices, err);
    free(slices.selected);
    free(slices.hidden);
    buffer_free(&slices.text);
    return ok;
}
