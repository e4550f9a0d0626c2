/* pftrace: writes Perfetto traces as a stream. See pftrace(3).
 * SPDX-License-Identifier: MIT
 *
 * Times are in nanoseconds, and not negative. Strings are UTF-8, and need not outlive the call.
 * One thread at a time may use a trace.
 *
 * A call that is a misuse writes nothing, and the trace stays valid. After any other failure,
 * nothing more is written. The first failure is remembered, so one check at the end is enough. */
#ifndef PFTRACE_H
#define PFTRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PFTRACE_NESTING_LIMIT 32 /* of dictionaries and arrays in an annotation */

struct pftrace;

enum pftrace_status {
    PFTRACE_OK,
    PFTRACE_MISUSE,
    PFTRACE_WRITE_FAILED,
    PFTRACE_NO_MEMORY,
};

/* Handles count from 1. A function that returns one gives 0 on failure. */
typedef uint32_t pftrace_track;
typedef uint32_t pftrace_frame;
typedef uint32_t pftrace_stack;

/* ---- The trace ---- */

/* Gets whole packets. Returns 0, or an errno value. */
typedef int pftrace_writer(void *context, const void *data, size_t size);

/* Each gives NULL on failure, with errno set. The other functions take NULL for a misuse. */
struct pftrace *pftrace_open(const char *path);
struct pftrace *pftrace_open_stream(FILE *stream); /* which the caller closes */
struct pftrace *pftrace_open_callback(pftrace_writer *write, void *context);

/* Whether a string that recurs is written once and then referred to. It is, at first. */
enum pftrace_status pftrace_set_interning(struct pftrace *trace, bool enabled);

/* Whether a begin or an end that does not fit the track's open slices is a misuse. It is, at first.
 * Without the check, a trace can start inside a call. Perfetto ignores an end that has no begin. */
enum pftrace_status pftrace_set_nesting_check(struct pftrace *trace, bool enabled);

/* Writes out all that is held back, which completes the latest event. Like pftrace_close(), it
 * returns the first failure of any call. */
enum pftrace_status pftrace_flush(struct pftrace *trace);

/* Flushes the trace and frees it. Slices that are still open show as unfinished. */
enum pftrace_status pftrace_close(struct pftrace *trace);

/* The first failure, in words; NULL if there was none. */
const char *pftrace_error(const struct pftrace *trace);

/* Forgets a misuse that has been dealt with. */
void pftrace_clear_misuse(struct pftrace *trace);

/* ---- Tracks ---- */

/* For a pid or tid of 0, the track's own number is used. */
pftrace_track pftrace_add_process(struct pftrace *trace, const char *name, int32_t pid);
pftrace_track pftrace_add_thread(struct pftrace *trace, pftrace_track process, const char *name,
                                 int32_t tid);

/* `parent` may be 0. `unit` is "ns", "count", "bytes", any other text, or NULL. */
pftrace_track pftrace_add_counter(struct pftrace *trace, pftrace_track parent, const char *name,
                                  const char *unit);

/* ---- Events ---- */

/* The slices of one track nest: an end closes the innermost that is open. */
enum pftrace_status pftrace_begin(struct pftrace *trace, pftrace_track track, const char *name,
                                  int64_t time);
enum pftrace_status pftrace_end(struct pftrace *trace, pftrace_track track, int64_t time);
enum pftrace_status pftrace_instant(struct pftrace *trace, pftrace_track track, const char *name,
                                    int64_t time);

enum pftrace_status pftrace_count(struct pftrace *trace, pftrace_track counter, int64_t value,
                                  int64_t time);
enum pftrace_status pftrace_count_double(struct pftrace *trace, pftrace_track counter, double value,
                                         int64_t time);

/* ---- Additions to the event that the call before made ---- */

/* Begins and instants with one id are joined by arrows, in order of time, up to one that ends the
 * flow. */
enum pftrace_status pftrace_flow(struct pftrace *trace, uint64_t id);
enum pftrace_status pftrace_flow_end(struct pftrace *trace, uint64_t id);

/* Annotations of a begin, an end or an instant. The key is NULL for an item of an array. */
enum pftrace_status pftrace_arg_bool(struct pftrace *trace, const char *key, bool value);
enum pftrace_status pftrace_arg_int(struct pftrace *trace, const char *key, int64_t value);
enum pftrace_status pftrace_arg_uint(struct pftrace *trace, const char *key, uint64_t value);
enum pftrace_status pftrace_arg_double(struct pftrace *trace, const char *key, double value);
enum pftrace_status pftrace_arg_string(struct pftrace *trace, const char *key, const char *value);
enum pftrace_status pftrace_arg_pointer(struct pftrace *trace, const char *key, uint64_t address);

/* Further annotations go inside, until pftrace_arg_close() or the next event. */
enum pftrace_status pftrace_arg_dict(struct pftrace *trace, const char *key);
enum pftrace_status pftrace_arg_array(struct pftrace *trace, const char *key);
enum pftrace_status pftrace_arg_close(struct pftrace *trace);

/* ---- Call stacks, CPU samples and heap profiles ---- */

/* Each call defines a new one, so keep the handle. A stack's frames go outermost first. */
pftrace_frame pftrace_add_frame(struct pftrace *trace, const char *function);
pftrace_stack pftrace_add_stack(struct pftrace *trace, const pftrace_frame *frames, size_t count);

enum pftrace_status pftrace_sample(struct pftrace *trace, pftrace_track thread, uint32_t cpu,
                                   pftrace_stack stack, int64_t time);

/* Since the start, so none of them ever falls. */
struct pftrace_heap_totals {
    uint64_t allocated_bytes, freed_bytes;
    uint64_t allocated_blocks, freed_blocks;
};

/* The calls with one time make a heap snapshot. A stack that has not changed can be left out. */
enum pftrace_status pftrace_heap(struct pftrace *trace, pftrace_track process, pftrace_stack stack,
                                 const struct pftrace_heap_totals *totals, int64_t time);

/* ---- Frame timelines ---- */

/* A display frame is a whole picture on the screen, and a surface frame is one layer's part in it.
 * Each has a timeline of when it was expected, and one of what happened. */
enum pftrace_timeline {
    PFTRACE_EXPECTED_DISPLAY = 1,
    PFTRACE_ACTUAL_DISPLAY,
    PFTRACE_EXPECTED_SURFACE,
    PFTRACE_ACTUAL_SURFACE,
};

struct pftrace_timeline_frame {
    int64_t cookie; /* joins this start to its end */
    int64_t token;  /* joins an expected frame to the actual one */
    int32_t pid;
    /* These two are only for a surface frame. */
    int64_t display_frame_token;
    const char *layer_name; /* or NULL */
};

/* The further fields of an actual frame, under their names in Perfetto's schema. */
enum pftrace_detail {
    PFTRACE_PRESENT_TYPE,
    PFTRACE_ON_TIME_FINISH,
    PFTRACE_GPU_COMPOSITION,
    PFTRACE_JANK_TYPE,
    PFTRACE_PREDICTION_TYPE,
    PFTRACE_JANK_SEVERITY_TYPE,
    PFTRACE_PRESENT_DELAY_MILLIS,
    PFTRACE_JANK_SEVERITY_SCORE,
    PFTRACE_JANK_TYPE_EXPERIMENTAL,
    PFTRACE_PRESENT_TYPE_EXPERIMENTAL,
    PFTRACE_JANK_DEBUG_METADATA,
    /* Only of a display frame: */
    PFTRACE_LATCHED_UNSIGNALED_COUNT,
    PFTRACE_ADDRESSABLE_UNSIGNALED_LATCH_COUNT,
    /* Only of a surface frame: */
    PFTRACE_IS_BUFFER,
    PFTRACE_VSYNC_RESYNCED_JITTER_MILLIS,
    PFTRACE_LATCHED_FENCE_STATE,
    PFTRACE_ANIMATION_TIME_MILLIS,
};

enum pftrace_status pftrace_timeline_start(struct pftrace *trace, enum pftrace_timeline timeline,
                                           const struct pftrace_timeline_frame *frame,
                                           int64_t time);
/* Adds to the actual frame that the call before started. */
enum pftrace_status pftrace_timeline_detail(struct pftrace *trace, enum pftrace_detail detail,
                                            double value);
enum pftrace_status pftrace_timeline_end(struct pftrace *trace, int64_t cookie, int64_t time);

#ifdef __cplusplus
}
#endif

#endif
