/* A profile, whatever its format.
 *
 * A reader gets an empty one from profile_new() and fills it, with the functions below and by
 * pushing to its arrays; profile_finish() then puts it in order. Symbols may still name its
 * frames. After that it does not change, and any thread may read it.
 *
 * One that comes from a cache holds only the small parts at first: call profile_need() before
 * touching a tree, a series, the blocks or the spans. */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H

#include <pthread.h>

#include "base/names.h"
#include "model/blocks.h"
#include "model/frame.h"
#include "model/series.h"
#include "model/tree.h"

#define PROFILE_METRIC_LIMIT 8

/* Spacetime has several times more stacks for calls than for allocations. It keeps them in tree 1,
 * so that a question about memory neither loads nor scans them. Other formats use only tree 0. */
#define PROFILE_TREE_COUNT 2

typedef ARRAY(uint32_t) tick_list;

struct event {
    double time;
    const char *name;
};

/* A figure without stacks. The one named "heap-bytes" is drawn over the chart. */
struct counter {
    const char *name, *unit;
    ARRAY(int64_t) values; /* one for each snapshot */
};

/* A stretch of time spent in one stack. Those of a track come with a parent before its children,
 * and otherwise by start. */
struct span {
    double start, end;
    uint32_t node;  /* in tree 0 */
    uint16_t track; /* index into profile.tracks */
    uint16_t color; /* index into profile.colors plus 1, or 0 for none */
};

/* A fact for `info`. The key is a JSON key: "executable", "sample_rate". */
struct property {
    const char *key, *value;
    bool is_json; /* the value is a JSON number or array, not text */
};

enum profile_part {
    PART_TREE,   /* with the tree's index; also fills its `ends` */
    PART_SERIES, /* with the metric's index */
    PART_BLOCKS,
    PART_SPANS,
};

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
    const char *format;    /* "spacetime" */
    const char *time_unit; /* "seconds", "cpu-seconds", "instructions" or "cycles" */
    bool complete;         /* false when the file is known to be cut short or damaged */
    double duration;       /* profile_finish() raises it to the last tick's time */
    double sample_rate;    /* samples a word when the values are estimates; otherwise 0 */
    int word_bytes;        /* in a profile that has blocks; otherwise 0 */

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
    struct tree trees[PROFILE_TREE_COUNT];

    ARRAY(double) ticks; /* their times, which never fall */
    /* The ticks that make up the time axis, rising. If a reader leaves it empty, profile_finish()
     * picks a few hundred, the peak and the end among them. */
    tick_list snapshots;
    uint32_t peak_tick; /* the first at which metric 0 is highest; NO_TICK unless that is a level */

    struct metric metrics[PROFILE_METRIC_LIMIT]; /* the default first */
    size_t metric_count;

    ARRAY(struct block) blocks;
    ARRAY(struct span) spans;
    bool has_spans; /* known before they are loaded; set by profile_finish() */
    ARRAY(const char *) tracks;
    ARRAY(const char *) colors; /* as the file gives them: "lightgreen" */

    struct profile_loader loader;
    uint32_t loaded; /* a bit for each part that profile_need() has seen to */
    pthread_mutex_t lock;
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

/* Gives an existing frame other positions. */
bool profile_set_positions(struct profile *profile, uint32_t frame,
                           const struct position *positions, size_t count, struct error *err);

/* The readable name of the function around one of a frame's positions, or 0. */
name_id profile_function_at(const struct profile *profile, const struct frame *frame, size_t index);

/* Adds a metric with a scale of 1, in tree 0, from SOURCE_SERIES; the caller may change those. */
struct metric *profile_add_metric(struct profile *profile, const char *name, const char *unit,
                                  enum metric_kind kind);

/* NULL when there is none of that name. */
const struct metric *profile_find_metric(const struct profile *profile, const char *name);
const struct counter *profile_find_counter(const struct profile *profile, const char *name);
const char *profile_find_property(const struct profile *profile, const char *key);

bool profile_add_property(struct profile *profile, const char *key, bool is_json, struct error *err,
                          const char *format, ...) PRINTF_LIKE(5, 6);

/* One line in the style of an error message, without the file's name. A repeat is dropped. */
bool profile_warn(struct profile *profile, struct error *err, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The last tick at or before a time; -1 when there is none. */
int64_t profile_tick_at(const struct profile *profile, double time);

/* The value of metric 0 at `peak_tick`. False when the profile has no peak. */
bool profile_peak(const struct profile *profile, int64_t *value);

/* Whether a number can be a time: sums and differences of times must stay finite. */
static inline bool profile_is_time(double time)
{
    return time > -1e18 && time < 1e18;
}

/* Fills an empty list with ticks from `first` to `last`: all of them if they are few, or else those
 * at even steps of time, and `peak` if it lies between. */
bool profile_choose_axis(const struct profile *profile, int64_t first, int64_t last, size_t steps,
                         int64_t peak, tick_list *axis, struct error *err);

/* Sorts the series, and works out the time axis, totals and peak. It needs no stacks, so a reader
 * may call it while another thread completes those. */
bool profile_add_up(struct profile *profile, struct error *err);

/* Sorts the trees, enforces the limits, and adds up unless the reader has. */
bool profile_finish(struct profile *profile, struct error *err);

/* Makes a large part ready to read, if it is not yet. Safe from any thread. */
bool profile_need(struct profile *profile, enum profile_part part, size_t index, struct error *err);

#endif
