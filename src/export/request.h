/* What an export is asked for, and the queries that several formats make of that. */
#ifndef EXPORT_REQUEST_H
#define EXPORT_REQUEST_H

#include "answer/call_graph.h"
#include "answer/chart.h"
#include "export/options.h"
#include "session/session.h"

#define EXPORT_GRAPH_NODES 40 /* unless the request has a limit */

enum plot {
    PLOT_CHART,
    PLOT_FLAME,
    PLOT_TIMELINE,
    PLOT_GRAPH,
};

/* A zeroed one, with a session and a query, has the defaults. It borrows its strings. */
struct export_request {
    struct session *session;
    const struct query *query;
    bool by_given;    /* whether the user chose query->by; if not, the format has its own default */
    bool limit_given; /* likewise for query->limit, which only what is drawn heeds */
    unsigned given;   /* those of enum export_option that are the request's own */
    bool is_from_viewer; /* which sends its whole selection, whatever the format */
    void (*warn)(const char *format, ...) PRINTF_LIKE(1, 2); /* may be NULL */

    enum plot plot;               /* what a picture shows, if that is given */
    struct interval zoom;         /* the stretch that is drawn; an open end is infinite */
    enum axis_unit zoom_units[2]; /* with which its ends were written */
    bool heap_line;               /* these two count only if they are given */
    bool callees_below;
    text_list box; /* the keys that lead from the path to the flame graph's root */

    const char *view;   /* the one that a page opens with; NULL for its first */
    text_list expanded; /* its table's open rows, each as keys joined by tabs */
};

/* Whether an option belongs to the request alone, and not to its query. */
bool export_request_owns(const char *name);

/* Takes note of any option of an export, the query's too. A bad value is a usage error. */
bool export_request_set(struct export_request *request, const char *name, const char *value,
                        struct error *err);
void export_request_free(struct export_request *request);

/* The request's query, by function unless the user chose a grouping. It borrows the lists. */
struct query export_query_by_function(const struct export_request *request);

/* The request's query, with `from` and `to` as the stretch of time that is drawn. */
struct query export_query_of_stretch(const struct export_request *request);

/* Whether the flame graph has callees below their callers. A path fixes that. */
bool export_flame_is_top_down(const struct export_request *request);

/* A usage error if `--flame` goes against the direction of a path. */
bool export_check_direction(const struct export_request *request, struct error *err);

/* Copies a query, with the request's box added to its path. Free that list, unless this fails. */
bool export_query_of_box(const struct export_request *request, const struct query *whole,
                         struct query *zoomed, struct error *err);

/* The query of the request's call graph, whose limit may be 0. */
struct query export_query_of_graph(const struct export_request *request);

/* Refuses a query whose values are unknown, since the profile or its base has no snapshots. It is
 * for the formats that have no place to say so. */
bool export_check_known(const struct export_request *request, struct error *err);

/* The call graph of a query. It has no boxes if its values are unknown. */
bool export_call_graph(const struct export_request *request, const struct query *query,
                       struct call_graph *graph, struct error *err);

/* The chart of a query, with that of the base if there is one. Refuses what has no course over
 * time. */
bool export_chart(const struct export_request *request, const struct query *stretch,
                  struct chart *chart, struct error *err);

#endif
