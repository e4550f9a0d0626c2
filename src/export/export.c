/* The table of output formats, and what they have in common. */
#include "export/export.h"

#include <string.h>

#include "answer/chart.h"
#include "base/buffer.h"
#include "base/text.h"

const struct exporter *const exporters[] = {
    &pprof_exporter, &perfetto_exporter, &folded_exporter, &csv_exporter,  &html_exporter,
    &svg_exporter,   &png_exporter,      &pdf_exporter,    &stat_exporter, NULL,
};

const struct exporter *exporter_find(const char *name, struct error *err)
{
    for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
        if (strcmp((*exporter)->name, name) == 0)
            return *exporter;

    struct buffer names = {0};
    for (size_t i = 0; exporters[i]; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", exporters[i]->name);
    error_format(err, ERROR_USAGE, "unknown format '%.100s'; the formats are %s", name,
                 buffer_text(&names));
    buffer_free(&names);
    return NULL;
}

const struct exporter *exporter_for_path(const char *path)
{
    const char *last = strrchr(path, '.');
    for (const struct exporter *const *exporter = exporters; last && *exporter; exporter++)
        if (text_ends_with(path, strchr((*exporter)->file_name, '.')) ||
            strcmp(last + 1, (*exporter)->name) == 0)
            return *exporter;
    return NULL;
}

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
