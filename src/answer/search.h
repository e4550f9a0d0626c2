/* Where a query's `search` matches in the tree of groups below its path, however small the place.
 */
#ifndef ANSWER_SEARCH_H
#define ANSWER_SEARCH_H

#include "query/engine.h"
#include "query/summary.h"

#define ROUTE_STEPS_A_MATCH 200 /* all routes together have at most this many times `limit` */

/* A box of the flame graph whose group matches, and that is not inside another such box. */
struct match {
    const struct group *group;
    int64_t value, old;
    const struct group **route; /* from the first step after the path, down to the match itself */
    size_t route_count;
};

struct search_result {
    struct summary summary;
    int64_t matched, old_matched; /* of the stacks that have a match, each once */
    size_t groups;                /* that match, also inside other matches */
    size_t available;             /* matches before the limit */
    struct match *matches;        /* largest first, by old plus new in a difference */
    size_t count;
    /* The routes are so long that there are fewer matches than the limit allows. The first is
     * always there, and no route is ever cut. */
    bool too_deep;
};

bool query_search(struct engine *engine, const struct query *query, struct search_result *result,
                  struct error *err);
void search_result_free(struct search_result *result);

#endif
