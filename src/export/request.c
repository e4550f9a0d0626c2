#include "export/request.h"

struct query export_query_by_function(const struct export_request *request)
{
    struct query query = *request->query;
    if (!request->by_given)
        query.by = BY_FUNCTION;
    return query;
}

bool export_chart(const struct export_request *request, size_t layers, struct chart *chart,
                  struct error *err)
{
    struct query query = *request->query;
    query.limit = layers;
    if (request->session->base)
        return error_usage(err, "a chart shows one profile; compare two with --plot flame");
    if (!query_chart(request->session->engine, &query, chart, err))
        return false;
    if (chart->count)
        return true;
    const char *metric = chart->metric->name;
    chart_free(chart);
    return error_request(err, "there are no values of %s over time to chart", metric);
}
