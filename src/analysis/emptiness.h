/* Why a query selects nothing. It is found by asking simpler and simpler queries. */
#ifndef ANALYSIS_EMPTINESS_H
#define ANALYSIS_EMPTINESS_H

#include "query/engine.h"
#include "query/summary.h"

enum empty_cause {
    NOT_EMPTY,
    EMPTY_NO_SNAPSHOTS,
    EMPTY_NO_STACKS,
    EMPTY_SEARCH,    /* there are rows, but it finds none */
    EMPTY_UNCHANGED, /* a difference has rows, but none has changed */
    EMPTY_TOO_EARLY, /* the first snapshot, or heap snapshot, comes at `first_time` */
    EMPTY_MOMENT,    /* there is something at another time: see `largest` */

    /* The rest hold for the whole run. */
    EMPTY_METRIC,          /* even without filters */
    EMPTY_FOCUS_UNMATCHED, /* no frame matches `text` */
    EMPTY_FOCUS,           /* some do, but their stacks have nothing */
    EMPTY_IGNORE,          /* `text` drops all */
    EMPTY_BLOCKS,          /* so does the block filter that `text` names */
    EMPTY_FILTERS,         /* only all together do */
    EMPTY_LIBRARY,         /* `group`, of the path, is not the user's code */
    EMPTY_HIDDEN,          /* it is hidden by a pattern */
    EMPTY_PATH_FILTERED,   /* the path has something, but the filters drop it */
    EMPTY_PATH_REROUTED,   /* it has something only while no frame is hidden */
    EMPTY_PATH,            /* it has nothing in any case */
};

struct emptiness {
    enum empty_cause cause;
    struct summary summary; /* of the query itself */
    struct summary largest; /* for EMPTY_MOMENT: where it is largest, in each run */
    /* The query's key, or the last of its path, unless the cause says otherwise; or NULL. */
    const struct group *group;
    bool is_whole_group; /* the query is about all its stacks, and not only those of a path */
    const char *text;
    double first_time;
};

/* With a `key`, it is about that group's stacks, and the path plays no part. */
bool query_emptiness(struct engine *engine, const struct query *query, struct emptiness *emptiness,
                     struct error *err);

#endif
