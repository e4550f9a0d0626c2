/* The calls of a trace as spans. A call is never shorter than one that it makes, so leaving out
 * short ones orphans none. */
#include "config.h"

#include "read/mame/spans.h"

#include <inttypes.h>

#define SPAN_LIMIT 500000
#define STILL_OPEN (-1.0) /* as an end */

static bool is_too_short(const struct call_spans *spans, const struct span *span)
{
    return span->end - span->start < (double)spans->shortest;
}

static void thin_out(struct call_spans *spans)
{
    struct span *all = spans->profile->spans.items;
    size_t kept = 0;
    spans->shortest = spans->shortest ? 2 * spans->shortest : 2;
    spans->open.count = 0;
    for (size_t i = 0; i < spans->profile->spans.count; i++) {
        if (all[i].end == STILL_OPEN)
            spans->open.items[spans->open.count++] = kept;
        else if (is_too_short(spans, &all[i]))
            continue;
        all[kept++] = all[i];
    }
    spans->profile->spans.count = kept;
}

bool mame_spans_begin(struct call_spans *spans, uint32_t node, uint64_t time, struct error *err)
{
    struct profile *profile = spans->profile;
    while (profile->spans.count >= SPAN_LIMIT)
        thin_out(spans);
    spans->calls++;
    struct span span = {.start = (double)time, .end = STILL_OPEN, .node = node};
    if (!array_push(&spans->open, profile->spans.count) || !array_push(&profile->spans, span))
        return error_memory(err);
    return true;
}

void mame_spans_end(struct call_spans *spans, uint64_t time)
{
    size_t index = spans->open.items[--spans->open.count];
    struct span *span = &spans->profile->spans.items[index];
    span->end = (double)time;
    if (is_too_short(spans, span))
        spans->profile->spans.count = index;
}

bool mame_spans_finish(const struct call_spans *spans, const uint32_t *moved, struct error *err)
{
    struct profile *profile = spans->profile;
    for (size_t i = 0; i < profile->spans.count; i++)
        profile->spans.items[i].node = moved[profile->spans.items[i].node];
    if (profile->spans.count && !array_push(&profile->tracks, "CPU"))
        return error_memory(err);
    return !spans->shortest ||
           profile_warn(profile, err,
                        "the timeline has %zu of %" PRIu64 " calls, without those under %" PRIu64
                        " %s; all counts are exact",
                        profile->spans.count, spans->calls, spans->shortest, profile->time_unit);
}

void mame_spans_free(struct call_spans *spans)
{
    array_free(&spans->open);
}
