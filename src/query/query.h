/* The one query language. The same names are command options, URL parameters, and the state of the
 * page and the terminal. docs/queries.md explains them. */
#ifndef QUERY_QUERY_H
#define QUERY_QUERY_H

#include "base/array.h"
#include "base/error.h"
#include "base/units.h"
#include "model/blocks.h"

enum grouping {
    BY_SITE,
    BY_LINE,
    BY_FUNCTION,
    BY_SYMBOL,
    BY_FILE,
    BY_MODULE,
};
#define GROUPING_COUNT 6

extern const char *const grouping_names[GROUPING_COUNT];

enum moment_kind {
    MOMENT_DEFAULT,  /* the peak of a level, otherwise (and with a base) the end */
    MOMENT_PEAK,     /* of the filtered level; for a running total, of the profile's first level */
    MOMENT_START,    /* before anything happened */
    MOMENT_END,      /* "end" */
    MOMENT_TIME,     /* the last tick at or before `time` */
    MOMENT_SNAPSHOT, /* `index` into profile.snapshots */
    MOMENT_TICK,     /* "@12": the tick `index`, as results give it */
    MOMENT_LARGEST,  /* where the selection, path included, is largest */
};

struct moment {
    enum moment_kind kind;
    double time;
    int64_t index;
    enum axis_unit unit; /* with which `time` was written */
};

enum sort_order {
    SORT_VALUE, /* these three go by size, largest first */
    SORT_SELF,
    SORT_TOTAL,
    SORT_NAME,
    SORT_LONGEST, /* only for the calls of a timeline */
};

typedef ARRAY(const char *) text_list;

/* A query borrows its strings, and owns only the arrays of its lists. To vary one, copy the struct
 * and change the copy; free only the original. */
struct query {
    const char *metric; /* NULL for the default */
    struct moment at;
    struct moment from, to; /* if either is given: what changed between them */
    enum grouping by;
    bool inverted;  /* stacks start from the outermost frame */
    bool anywhere;  /* see query_starts_anywhere() */
    text_list path; /* keys: only the stacks that start with these groups */

    text_list focus;                       /* a stack must match each */
    text_list ignore, hide, library, mine; /* any one is enough */
    bool user_code;
    struct block_filter blocks;

    size_t limit; /* rows, or layers; 0 for all */
    enum sort_order sort;
    const char *search; /* only the rows that group_matches() finds */
    size_t spark;       /* points in each row's sparkline; 0 for none */
    size_t points;      /* the most times in a chart; 0 for the default */
    bool spark_total;   /* a sparkline follows the row's total, and not its value */
    bool edges;         /* a chart also has the time before its stretch, and the one after */
    bool both;          /* a chart comes with that of the base */
    bool fold;          /* in a tree, a group that recurs counts at its first place */
    bool whole_stacks;  /* a leak suspect's stack is neither folded nor cut */
    const char *key;    /* the group whose callers and callees are wanted */
    const char *file;   /* the source file whose lines are wanted */
};

/* Which command-line options a command offers. A URL may use any. */
enum option_group {
    OPTIONS_METRIC = 1 << 0,
    OPTIONS_MOMENT = 1 << 1, /* at, snapshot */
    OPTIONS_RANGE = 1 << 2,  /* from, to */
    OPTIONS_BY = 1 << 3,
    OPTIONS_PATH = 1 << 4,     /* inverted, path, anywhere */
    OPTIONS_PATTERNS = 1 << 5, /* focus, ignore */
    OPTIONS_HIDING = 1 << 6,   /* hide, user-code */
    OPTIONS_OWNER = 1 << 7,    /* library, mine */
    OPTIONS_BLOCKS = 1 << 8,   /* those of a block filter */
    OPTIONS_LIMIT = 1 << 9,
    OPTIONS_ROWS = 1 << 10, /* sort, search */
    OPTIONS_SPARK = 1 << 11,
    OPTIONS_FOLD = 1 << 12,
    OPTIONS_STACKS = 1 << 13, /* whole-stacks */
    OPTIONS_FRAMES = OPTIONS_PATTERNS | OPTIONS_HIDING,
    OPTIONS_FILTER = OPTIONS_FRAMES | OPTIONS_OWNER | OPTIONS_BLOCKS,
    OPTIONS_QUERY = 2 * OPTIONS_LIMIT - 1, /* from metric to limit */
};

struct query_option {
    const char *name;
    const char *argument; /* "RE"; NULL for a switch */
    unsigned group;       /* 0 for one that only a URL has */
    const char *help;
    size_t offset; /* of its field in a query */
    bool (*parse)(void *field, const char *value, struct error *err);
};

extern const struct query_option query_options[];
extern const size_t query_option_count;

void query_init(struct query *query);
void query_free(struct query *query);

/* Sets one option; a list gets one more item. A switch takes NULL, "", "1", "true", "0" or "false".
 * An empty value clears a filter or a moment. An unknown name or a bad value is a usage error. */
bool query_set(struct query *query, const char *name, const char *value, struct error *err);

/* The option of that name, or NULL. */
const struct query_option *query_option_named(const char *name);

/* Two of the parsers of query_set(), for options that are not a query's. Any letter case will do.
 */
bool query_parse_switch(const char *value, bool *is_on, struct error *err);
bool query_parse_choice(const char *const *names, size_t count, const char *value, size_t *choice,
                        struct error *err);

/* How many of so many rows the limit lets through. */
size_t query_limited(const struct query *query, size_t count);

/* Whether it has no path, and no pattern that drops stacks. Hiding frames drops none. */
bool query_takes_every_stack(const struct query *query);

/* Whether its table has a row for every group, wherever in a stack that is. */
bool query_is_flat(const struct query *query);

/* Whether each stack is read from the innermost place that has the path's first group, as if it
 * ended there. That takes `anywhere`, a path, and a query that is not inverted. */
bool query_starts_anywhere(const struct query *query);

/* Whether the query asks what changed between two moments. */
bool query_is_range(const struct query *query);

/* Whether it names any moment but the start of a range and the end. */
bool query_cuts_run(const struct query *query);

/* Refuses `at` beside `to`, which would overrule it. */
bool query_check_one_end(const struct query *query, struct error *err);

/* Refuses a moment that a viewer could not show: those have a whole-run metric only whole. */
bool query_check_viewable(const struct query *query, const struct metric *metric,
                          struct error *err);

/* Refuses a time whose unit is not that of a profile's axis, such as 1min for one of cycles. */
bool query_check_axis(enum axis_unit unit, const char *time_unit, struct error *err);

/* Refuses to look up a time of the profile in a base whose time counts something else. */
bool query_check_same_axis(const char *time_unit, const char *base_unit, struct error *err);

#endif
