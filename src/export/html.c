/* One HTML file that needs no server: the page's own modules, and the answers to the questions
 * that it may ask. web/unpack.js starts the page from them. */
#include <math.h>
#include <string.h>

#include "assets/assets.h"
#include "export/baked.h"
#include "export/export.h"
#include "export/filters.h"
#include "present/chart_rules.h"
#include "present/describe.h"
#include "report/report.h"

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data:\">\n"
    "<title>profview</title>\n<body>\n"
    "<noscript>This profile needs JavaScript to be shown.</noscript>\n"
    "<script type=\"application/json\" id=\"baked\">";

static json_t *list_json(const text_list *list)
{
    json_t *texts = json_array();
    for (size_t i = 0; i < list->count; i++)
        texts = report_append(texts, report_text(list->items[i]));
    return texts;
}

static json_t *filters_json(const struct query *query)
{
    struct buffer text = {0};
    filters_describe(query, "", "\n", &text);
    json_t *filters = text.failed ? NULL : json_array();
    for (const char *line = buffer_text(&text); filters && *line;) {
        size_t size = strcspn(line, "\n");
        filters = report_append(filters, json_stringn(line, size));
        line += size + 1;
    }
    buffer_free(&text);
    return filters;
}

/* How the file was made. */
static json_t *query_json(const struct export_request *request, const struct metric *metric)
{
    const struct query *query = request->query;
    return json_pack("{s:o, s:s, s:s, s:b, s:o, s:o}", "metric", report_text(metric->name),
                     "moment", baked_opening_moment(request, metric), "by",
                     grouping_names[query->by], "inverted", query->inverted, "path",
                     list_json(&query->path), "filters", filters_json(query));
}

/* Leaves out a value that is NULL. */
static json_t *add_text(json_t *state, const char *name, const char *value)
{
    return value ? report_set(state, name, report_text(value)) : state;
}

static json_t *add_zoom(json_t *state, const struct export_request *request)
{
    const struct profile *profile = request->session->profile;
    struct interval zoom = request->zoom;
    if (!zoom.given || (isinf(zoom.low) && isinf(zoom.high)))
        return state;
    char text[64];
    snprintf(text, sizeof text, "%.15g..%.15g",
             isinf(zoom.low) ? chart_axis_start(profile) : zoom.low,
             isinf(zoom.high) ? profile->duration : zoom.high);
    return add_text(state, "zoom", text);
}

static json_t *add_limit(json_t *state, const struct export_request *request)
{
    char text[24];
    if (request->view && strcmp(request->view, "graph") == 0) {
        snprintf(text, sizeof text, "%zu", baked_graph_limit(request));
        return add_text(state, "nodes", text);
    }
    size_t rows = request->query->limit;
    snprintf(text, sizeof text, "%zu", rows > 0 ? rows : INT32_MAX);
    return add_text(state, "limit", request->limit_given ? text : NULL);
}

/* What the page opens with, under the names that it has in its address. */
static json_t *state_json(const struct export_request *request)
{
    static const char *const sorts[] = {
        [SORT_SELF] = "self", [SORT_TOTAL] = "total", [SORT_NAME] = "name"};
    const struct query *query = request->query;
    json_t *state = json_pack("{s:o, s:o, s:o}", "path", list_json(&query->path), "box",
                              list_json(&request->box), "open", list_json(&request->expanded));
    state = add_text(state, "view", request->view);
    state =
        add_text(state, "at", query_is_range(query) ? NULL : describe_moment_kind(query->at.kind));
    state = add_text(state, "inverted", query->inverted ? "1" : NULL);
    state = add_text(state, "anywhere", query_starts_anywhere(query) ? "1" : NULL);
    state = add_text(state, "sort", query->sort < COUNT_OF(sorts) ? sorts[query->sort] : NULL);
    state = add_text(state, "search", query->search);
    state = add_text(state, "flame", export_flame_is_top_down(request) ? NULL : "callers");
    state = add_text(state, "fold", query->fold ? "1" : NULL);
    state = add_text(state, "trunk", request->given & SCREEN_TRUNK ? "1" : NULL);
    if (request->given & SCREEN_HEAP_LINE)
        state = add_text(state, "heap-line", request->heap_line ? "on" : "off");
    state = add_zoom(state, request);
    return add_limit(state, request);
}

static json_t *files_json(void)
{
    json_t *files = json_object();
    for (const struct asset *asset = assets; asset->path; asset++)
        files = report_set(files, asset->path, report_text(asset->text));
    return files;
}

static bool write_page(const json_t *baked, FILE *out, struct error *err)
{
    const struct asset *unpack = asset_find("unpack.js");
    struct buffer text = {0};
    bool ok = unpack ? report_dump(baked, false, &text, err)
                     : error_set(err, "this build lacks web/unpack.js");
    if (ok) {
        fputs(head, out);
        /* With no "<" in it, nothing in a profile can end the script element. */
        for (size_t i = 0; i < text.size; i++) {
            if (text.data[i] == '<')
                fputs("\\u003c", out);
            else
                putc(text.data[i], out);
        }
        fprintf(out, "</script>\n<script>\n%s</script>\n", unpack->text);
    }
    buffer_free(&text);
    return ok;
}

static bool write_html(const struct export_request *request, FILE *out, struct error *err)
{
    const struct metric *metric = engine_metric(request->session->engine, request->query, err);
    if (!metric)
        return false;
    if (!export_check_direction(request, err))
        return false;
    json_t *baked = baked_answers(request, metric, err);
    if (!baked)
        return false;
    baked = report_set(baked, "files", files_json());
    baked = report_set(baked, "query", query_json(request, metric));
    baked = report_set(baked, "state", state_json(request));
    bool ok = report_done(baked, err) && write_page(baked, out, err);
    json_decref(baked);
    return ok;
}

const struct exporter html_exporter = {
    .name = "html",
    .file_name = "profile.html",
    .media_type = "text/html; charset=utf-8",
    .content = CONTENT_PAGE,
    .write = write_html,
};
