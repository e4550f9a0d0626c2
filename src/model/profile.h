/* A profile, whatever its format.
 *
 * A reader gets an empty one from profile_new() and fills it, with the functions below and by
 * pushing to its arrays; profile_finish() then puts it in order. Symbols may still name its
 * frames. After that it does not change, and any thread may read it.
 *
 * One that comes from a cache holds only the small parts at first: call profile_need() before
 * touching a tree, a series, the log or the spans. A trace's blocks are never in memory at once.
 * pass.h reads the changes of any metric, and instants.h the times of any profile. */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H

#include <pthread.h>

#include "base/names.h"
#include "model/blocks.h"
#include "model/frame.h"
#include "model/metric.h"
#include "model/tree.h"

#define PROFILE_METRIC_LIMIT 1000 /* so that a made-up cache cannot take for ever to open */

/* Every profile has these trees, if only with their roots, and profile_add_tree() gives it more.
 * Spacetime has several times more stacks for calls than for allocations. It keeps them apart, so
 * that a question about memory neither loads nor scans them. */
enum {
    MAIN_TREE, /* also that of the blocks and the spans */
    CALL_TREE,
    STANDARD_TREES,
    HOLDER_TREE = STANDARD_TREES, /* in a profile that has heap snapshots */
};

/* What kind of profile this is. Code above the readers goes by these, and never by the name of the
 * format. A reader states them in its `struct reader`. */
struct traits {
    bool runs_ocaml;      /* so OCaml's runtime and libraries are not the user's own code */
    bool takes_snapshots; /* the program chose the times of the axis; otherwise profview did */
    bool has_blocks;      /* each sampled block's size and life are known */
    bool logs_calls;      /* the spans are the file's own records, one for each call */
    bool watches_process; /* it has the process's size, and stacks of native code */
    bool has_spans;       /* these two depend on the file, so profile_finish() sets them */
    bool has_holders;
};

/* A snapshot. */
struct axis_point {
    uint32_t tick;
    double time; /* set by profile_finish() */
};

struct event {
    double time;
    const char *name;
};

/* A stretch of time spent in one stack. Those of a track come with a parent before its children,
 * and otherwise by start. */
struct span {
    double start, end;
    uint32_t node;  /* in MAIN_TREE */
    uint16_t track; /* index into profile.tracks */
    uint16_t color; /* index into profile.colors plus 1, or 0 for none */
};

/* The key of a property that is there if the last heap snapshot was taken as the program exited.
 * Its functions had returned by then. */
#define PROPERTY_EXIT_SNAPSHOT "last_heap_snapshot"

/* The key of one that says why a recording of an OCaml program has none. */
#define PROPERTY_NO_SNAPSHOTS "heap_snapshots"

/* A fact for `info`. The key is a JSON key: "executable", "sample_rate". */
struct property {
    const char *key, *value;
    bool is_json; /* the value is a JSON number or array, not text */
};

enum profile_part {
    PART_TREE,   /* with the tree's index; also fills its `ends` */
    PART_SERIES, /* with the metric's index; for a metric of blocks, the same as PART_BLOCKS */
    PART_BLOCKS, /* the log's nodes, which needs the main tree */
    PART_SPANS,
};

struct profile;

/* How a cache supplies the large parts. */
struct profile_loader {
    bool (*load)(void *context, struct profile *profile, enum profile_part part, size_t index,
                 struct error *err);
    void (*close)(void *context);
    void *context;
    const char *path; /* for errors; or NULL */
};

/* Every `const char *` in here is a literal, or is kept by profile_text(). */
struct profile {
    const char *format; /* "spacetime"; only to be shown */
    struct traits traits;
    const char *time_unit; /* "seconds", "cpu-seconds", "instructions" or "cycles" */
    double clock_steps;    /* in one time unit: spans start and end at whole steps */
    bool complete;         /* false when the file is known to be cut short or damaged */
    double duration;       /* profile_finish() raises it to the last tick's time */
    double sample_rate;    /* samples a word when the values are estimates; otherwise 0 */
    int word_bytes;        /* of the program, where blocks give their lengths in words */

    struct names names;
    ARRAY(struct property) properties;
    ARRAY(const char *) warnings;
    ARRAY(struct event) events;
    ARRAY(struct counter) counters;

    ARRAY(struct frame) frames;
    ARRAY(struct position) positions;
    /* The start of every function that the profile mentions, in the running program. They give
     * away the load address. Empty when addresses are those of the executable. */
    ARRAY(uint64_t) entries;
    struct tree *trees;
    size_t tree_count;

    /* The times of the ticks, which never fall. It is empty in a profile that has a log. */
    ARRAY(double) ticks;
    /* The ticks that make up the time axis, rising. If a reader leaves it empty, profile_finish()
     * picks a few hundred, the peak and the end among them. */
    ARRAY(struct axis_point) snapshots;
    uint32_t peak_tick; /* the first at which metric 0 is highest; NO_TICK unless that is a level */

    struct metric *metrics; /* the default first */
    size_t metric_count;

    struct block_log *log; /* exactly if the profile has blocks */
    ARRAY(struct span) spans;
    ARRAY(const char *) tracks;
    ARRAY(const char *) colors; /* as the file gives them: "lightgreen" */

    struct profile_loader loader;
    bool blocks_ready, spans_ready; /* profile_need() has seen to them */
    pthread_mutex_t lock;           /* held by profile_need() */
};

struct profile *profile_new(struct error *err);
void profile_free(struct profile *profile);

/* A copy of the bytes, as a string that lives as long as the profile. NULL on failure. */
const char *profile_text(struct profile *profile, const char *text, size_t size, struct error *err);

static inline const char *profile_name(const struct profile *profile, name_id id)
{
    return names_text(&profile->names, id);
}

/* Adds a frame with a copy of these positions, innermost first; its own `first_position` and
 * `position_count` are ignored. Returns its number, or NO_FRAME on failure. */
uint32_t profile_add_frame(struct profile *profile, struct frame frame,
                           const struct position *positions, size_t count, struct error *err);

/* Gives an empty profile the names and frames of another, under the same numbers. */
bool profile_copy_frames(struct profile *profile, const struct profile *source, struct error *err);

/* Gives an existing frame other positions. */
bool profile_set_positions(struct profile *profile, uint32_t frame,
                           const struct position *positions, size_t count, struct error *err);

/* A frame has a place for each of its positions, innermost first, or one if it has none. An array
 * with an item for each place goes frame by frame. */
static inline size_t frame_places(const struct frame *frame)
{
    return frame->position_count ? frame->position_count : 1;
}

/* The length of such an array. */
size_t profile_place_count(const struct profile *profile);

/* NULL if the frame has no positions. */
static inline const struct position *frame_position(const struct profile *profile,
                                                    const struct frame *frame, size_t place)
{
    if (!frame->position_count)
        return NULL;
    return &profile->positions.items[frame->first_position + place];
}

/* The readable name of the function around one of a frame's places, or 0. */
name_id profile_function_at(const struct profile *profile, const struct frame *frame, size_t place);

/* Adds a tree that has only its root, as the last of `trees`. The others may move in memory. */
bool profile_add_tree(struct profile *profile, struct error *err);

/* Adds a metric as the last of `metrics`. The others may move in memory. One that has a role takes
 * its name and unit from that, and a scale of 0 stands for 1. The profile takes over the series,
 * unless this fails. */
bool profile_add_metric(struct profile *profile, struct metric metric, struct error *err);

/* Each is NULL if the profile has none. Only a name that the user gave is looked up by name. */
const struct metric *profile_find_metric(const struct profile *profile, const char *name);
const struct metric *profile_metric_in_role(const struct profile *profile, enum metric_role role);
const struct counter *profile_counter_in_role(const struct profile *profile,
                                              enum counter_role role);

/* Whether the metric's values come from samples. Those of heap snapshots are exact. */
static inline bool profile_estimates(const struct profile *profile, const struct metric *metric)
{
    return profile->sample_rate > 0 && !metric_is_of_holders(metric);
}

/* Whether the metric has any values. Without a snapshot, only those of the whole run are known. */
static inline bool profile_knows(const struct profile *profile, const struct metric *metric)
{
    if (metric->kind == METRIC_WHOLE_RUN || !profile->traits.takes_snapshots)
        return true;
    return profile->snapshots.count > 0;
}

/* The first snapshot that has a metric's values. NULL if they are known from the start, or never.
 */
const struct axis_point *profile_first_known(const struct profile *profile,
                                             const struct metric *metric);

bool profile_add_property(struct profile *profile, const char *key, bool is_json, struct error *err,
                          const char *format, ...) PRINTF_LIKE(5, 6);

/* The value of a property, or NULL. */
const char *profile_property(const struct profile *profile, const char *key);

/* One line in the style of an error message, without the file's name. A repeat is dropped. */
bool profile_warn(struct profile *profile, struct error *err, const char *format, ...)
    PRINTF_LIKE(3, 4);

size_t profile_tick_count(const struct profile *profile);

/* The value of metric 0 at `peak_tick`, and its time. False when the profile has no peak. */
bool profile_peak(const struct profile *profile, int64_t *value, double *time);

/* Whether a number can be a time: sums and differences of times must stay finite. */
static inline bool profile_is_time(double time)
{
    return time > -1e18 && time < 1e18;
}

/* Sets the traits that follow from what a profile holds. For profile_finish(), and for a cache. */
void profile_derive_traits(struct profile *profile);

/* Sorts the series, and works out the time axis, totals and peak. It needs no stacks, so a reader
 * may call it while another thread completes those. */
bool profile_add_up(struct profile *profile, struct error *err);

/* Sorts the trees, enforces the limits, and adds up unless the reader has. */
bool profile_finish(struct profile *profile, struct error *err);

/* Makes a large part ready to read, if it is not yet. Safe from any thread. */
bool profile_need(struct profile *profile, enum profile_part part, size_t index, struct error *err);

#endif
