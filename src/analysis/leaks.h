/* Whether memory keeps growing, and where. docs/leaks.md has the method and its limits. */
#ifndef ANALYSIS_LEAKS_H
#define ANALYSIS_LEAKS_H

#include "analysis/undecided.h"
#include "answer/stacks.h"

enum leak_verdict {
    VERDICT_UNDECIDED,
    VERDICT_CLEAN,
    VERDICT_LEAK,
};

enum leak_shape {
    SHAPE_STEADY,
    SHAPE_LATE,
    SHAPE_STOPPED,  /* with the load, and was never released */
    SHAPE_BATCHES,  /* or doubles */
    SHAPE_RELEASED, /* but only at shutdown */
};

struct suspect_frame {
    struct stack_entry entry;
    bool is_library; /* or otherwise hidden from the user's own code */
};

/* A root that holds some of a suspect's blocks, at the heap snapshot that has most of them. */
struct keeper {
    const char *name, *file;
    int32_t line;
    int64_t bytes;
    const char *steps[HOLDER_DEPTH_LIMIT]; /* of the path below it that holds most */
    size_t step_count;
};

struct suspect {
    const struct metric *metric; /* live, native or held bytes */
    const struct group *group;   /* a line of the user's code; for held bytes, a root */
    /* Whether it is the innermost such line of all its stacks. Its key is then a path in a query by
     * line under --user-code. Otherwise it is a caller of the lines that allocate. */
    bool is_innermost;
    bool is_bigarray;  /* its memory is their data */
    bool is_finalised; /* it is native, and known to be freed by the collector */
    size_t line_count; /* of the user's lines that allocate its memory */
    enum leak_shape shape;
    int64_t growth_bytes;
    double bytes_per_second;   /* 0 if no time passed */
    double from_time, to_time; /* the stretch over which it grew */
    double largest_time;       /* when it held most, of the times at which it was judged */
    int64_t largest_tick;
    int64_t *spark; /* its bytes over the whole run */
    size_t spark_count;
    struct suspect_frame *stack; /* the one that holds most: innermost first, nothing hidden */
    size_t depth;
    bool knows_keepers;     /* the profile has heap snapshots */
    struct keeper *keepers; /* largest first */
    size_t keeper_count;
};

/* What can make a process grow. */
enum growth_cause {
    CAUSE_LIVE_DATA,
    CAUSE_GARBAGE,
    CAUSE_UNJUDGED, /* one of those two */
    CAUSE_FREE_HEAP,
    CAUSE_UNSAMPLED_HEAP, /* any of the above */
    CAUSE_NATIVE,
    CAUSE_NATIVE_GARBAGE,  /* which finalisers will free */
    CAUSE_NATIVE_UNJUDGED, /* one of those two */
    CAUSE_FREED,           /* and not given back to the system */
    CAUSE_UNACCOUNTED,
    CAUSE_COUNT,
};

struct process_growth {
    bool is_known;                /* only for a recording, and only without filters */
    int64_t from_bytes, to_bytes; /* the resident size */
    int64_t parts[CAUSE_COUNT];   /* they add up to its rise, if it rose */
    bool is_notable[CAUSE_COUNT];
    enum growth_cause cause;          /* the largest notable one, or else CAUSE_COUNT */
    const struct group *garbage_line; /* that has most of the native garbage; or NULL */
    int64_t major_cycles;             /* that ended meanwhile; -1 if that is not known */
    bool grows_outside;               /* of the heap and malloc, and after the start-up */
};

struct leaks {
    enum leak_verdict verdict;
    enum undecided undecided;
    const struct metric *metric; /* the main one of those that were judged */
    struct suspect *suspects;    /* worst first */
    size_t count;
    size_t available; /* suspects before the limit */

    /* Garbage aside, the heap and malloc grew by `settled_bytes` and `growth_bytes` together. */
    bool is_measured;        /* false if there was too little to work any of these out */
    int64_t settled_bytes;   /* stopped growing while the work went on; negative if it shrank */
    int64_t growth_bytes;    /* the rest, which is made of the next two */
    int64_t explained_bytes; /* by all suspects, before the limit */
    int64_t unexplained_bytes;
    int64_t smallest_visible_bytes;

    const struct group *doubted; /* the line with most growth that could not be judged; or NULL */
    int64_t doubted_bytes;
    enum undecided doubt; /* why not */

    /* Growth that a heap snapshot showed to be garbage, and the line that has most; or NULL. */
    int64_t garbage_bytes;
    const struct group *garbage_line;

    /* Whether a good part of the worst suspect is younger than the last major collection. */
    bool is_partly_inferred;
    double confirmed_time;     /* when that collection began */
    bool rests_on_presumption; /* of a collection that does not show in the trace */

    struct process_growth process;
};

/* Whether the profile is one of memory. Any other is refused. */
bool leaks_can_judge(const struct profile *profile);

/* Takes the query's filters, range and limit. */
bool query_leaks(struct engine *engine, const struct query *query, struct leaks *leaks,
                 struct error *err);
void leaks_free(struct leaks *leaks);

/* The growth of the suspects that the limit left out. */
int64_t leaks_rest_bytes(const struct leaks *leaks);

#endif
