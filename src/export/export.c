/* The table of output formats, and what they have in common. */
#include "export/export.h"

#include <string.h>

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

struct label export_time(const struct profile *profile, double time)
{
    struct label label = units_time(time, profile->time_unit);
    size_t used = strlen(label.text);
    if (!text_ends_with(profile->time_unit, "seconds"))
        snprintf(label.text + used, sizeof label.text - used, " %s", profile->time_unit);
    return label;
}

void export_describe(const struct session *session, const struct summary *summary,
                     struct buffer *out)
{
    const struct metric *metric = summary->metric;
    const struct profile *profile = session->profile;
    buffer_puts(out, metric->name);
    if (summary->is_range)
        buffer_printf(out, " from %s to %s", export_time(profile, summary->from_time).text,
                      export_time(profile, summary->time).text);
    else if (metric->kind != METRIC_WHOLE_RUN)
        buffer_printf(out, " %s %s", metric->kind == METRIC_LEVEL ? "at" : "up to",
                      export_time(profile, summary->time).text);
    if (session->base)
        buffer_printf(out, ", less %s", text_base_name(session->options.base.path));
    buffer_printf(
        out, ": %s",
        (summary->is_difference ? units_change : units_amount)(summary->total, metric->unit).text);
}
