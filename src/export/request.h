/* What an export is asked for, and the queries that several formats make of that. */
#ifndef EXPORT_REQUEST_H
#define EXPORT_REQUEST_H

#include "answer/chart.h"
#include "session/session.h"

struct export_request {
    struct session *session;
    const struct query *query;
    bool by_given;    /* whether the user chose query->by; if not, the format has its own default */
    bool limit_given; /* likewise for query->limit, which only pictures heed */
    const char *plot; /* for pictures: "chart", "flame" or "timeline"; NULL for the default */
};

/* The request's query, by function unless the user chose a grouping. It borrows the lists. */
struct query export_query_by_function(const struct export_request *request);

/* The request's chart, with this many layers and "other". Refuses what has no course over time. */
bool export_chart(const struct export_request *request, size_t layers, struct chart *chart,
                  struct error *err);

#endif
