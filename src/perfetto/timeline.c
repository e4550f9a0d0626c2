/* Frame timelines: when each frame of a display, or of one layer on it, was due and was shown. */
#include "trace.h"

/* Where each detail goes in the two messages that have details; 0 if it is not in that message. */
static const struct {
    unsigned display_field, surface_field;
    bool is_float;
} details[] = {
    [PFTRACE_PRESENT_TYPE] = {4, 6, false},
    [PFTRACE_ON_TIME_FINISH] = {5, 7, false},
    [PFTRACE_GPU_COMPOSITION] = {6, 8, false},
    [PFTRACE_JANK_TYPE] = {7, 9, false},
    [PFTRACE_PREDICTION_TYPE] = {8, 10, false},
    [PFTRACE_JANK_SEVERITY_TYPE] = {9, 12, false},
    [PFTRACE_PRESENT_DELAY_MILLIS] = {10, 13, true},
    [PFTRACE_JANK_SEVERITY_SCORE] = {11, 15, true},
    [PFTRACE_JANK_TYPE_EXPERIMENTAL] = {12, 16, false},
    [PFTRACE_PRESENT_TYPE_EXPERIMENTAL] = {13, 17, false},
    [PFTRACE_JANK_DEBUG_METADATA] = {14, 18, true},
    [PFTRACE_LATCHED_UNSIGNALED_COUNT] = {15, 0, false},
    [PFTRACE_ADDRESSABLE_UNSIGNALED_LATCH_COUNT] = {16, 0, false},
    [PFTRACE_IS_BUFFER] = {0, 11, false},
    [PFTRACE_VSYNC_RESYNCED_JITTER_MILLIS] = {0, 14, true},
    [PFTRACE_LATCHED_FENCE_STATE] = {0, 19, false},
    [PFTRACE_ANIMATION_TIME_MILLIS] = {0, 20, true},
};

#define WHOLE_LIMIT 9007199254740992.0 /* 2^53, up to which a double has every whole number */

/* `field` is that of a start or of an end. Each of them has its cookie first. */
static void open_timeline_event(struct pftrace *trace, enum open_packet packet, unsigned field,
                                int64_t cookie, int64_t time)
{
    pft_open_packet(trace, packet, SEQUENCE_EVENTS, &time);
    pft_open_message(trace, PACKET_TIMELINE);
    pft_open_message(trace, field);
    wire_number(&trace->out, TIMELINE_COOKIE, (uint64_t)cookie);
}

enum pftrace_status pftrace_timeline_start(struct pftrace *trace, enum pftrace_timeline timeline,
                                           const struct pftrace_timeline_frame *frame, int64_t time)
{
    enum pftrace_status status = pft_settle(trace);
    if (status)
        return status;
    if (timeline < PFTRACE_EXPECTED_DISPLAY || timeline > PFTRACE_ACTUAL_SURFACE)
        return pft_misuse(trace, __func__, "the timeline is unknown");
    if (!frame)
        return pft_misuse(trace, __func__, "the frame is NULL");
    if (time < 0)
        return pft_misuse(trace, __func__, "the time is negative");

    enum open_packet packet = OPEN_OTHER;
    if (timeline == PFTRACE_ACTUAL_DISPLAY)
        packet = OPEN_ACTUAL_DISPLAY;
    if (timeline == PFTRACE_ACTUAL_SURFACE)
        packet = OPEN_ACTUAL_SURFACE;
    open_timeline_event(trace, packet, timeline, frame->cookie, time);
    wire_number(&trace->out, TIMELINE_TOKEN, (uint64_t)frame->token);
    if (timeline == PFTRACE_EXPECTED_DISPLAY || timeline == PFTRACE_ACTUAL_DISPLAY) {
        wire_number(&trace->out, DISPLAY_PID, (uint64_t)frame->pid);
        return pft_health(trace);
    }
    wire_number(&trace->out, SURFACE_DISPLAY_TOKEN, (uint64_t)frame->display_frame_token);
    wire_number(&trace->out, SURFACE_PID, (uint64_t)frame->pid);
    if (frame->layer_name)
        wire_text(&trace->out, SURFACE_LAYER, frame->layer_name);
    return pft_health(trace);
}

static bool is_whole(double value)
{
    return value >= -WHOLE_LIMIT && value <= WHOLE_LIMIT && value == (double)(int64_t)value;
}

enum pftrace_status pftrace_timeline_detail(struct pftrace *trace, enum pftrace_detail detail,
                                            double value)
{
    enum pftrace_status status = pft_health(trace);
    if (status)
        return status;
    if (trace->open != OPEN_ACTUAL_DISPLAY && trace->open != OPEN_ACTUAL_SURFACE)
        return pft_misuse(trace, __func__, "it does not follow the start of an actual frame");
    if ((size_t)detail >= sizeof details / sizeof *details)
        return pft_misuse(trace, __func__, "the detail is unknown");
    bool is_display = trace->open == OPEN_ACTUAL_DISPLAY;
    unsigned field = is_display ? details[detail].display_field : details[detail].surface_field;
    if (!field)
        return pft_misuse(trace, __func__, "this kind of frame has no such detail");

    if (details[detail].is_float)
        wire_float(&trace->out, field, (float)value);
    else if (is_whole(value))
        wire_number(&trace->out, field, (uint64_t)(int64_t)value);
    else
        return pft_misuse(trace, __func__, "the value is not a whole number");
    return pft_health(trace);
}

enum pftrace_status pftrace_timeline_end(struct pftrace *trace, int64_t cookie, int64_t time)
{
    enum pftrace_status status = pft_settle(trace);
    if (status)
        return status;
    if (time < 0)
        return pft_misuse(trace, __func__, "the time is negative");
    open_timeline_event(trace, OPEN_OTHER, TIMELINE_END, cookie, time);
    return pft_health(trace);
}
