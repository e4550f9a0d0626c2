/* One HTML file that needs no server: the page's own modules, and the answers to the questions
 * that it may ask. web/unpack.js starts the page from them. */
#include <string.h>

#include "analysis/leaks.h"
#include "answer/total.h"
#include "assets/assets.h"
#include "base/cancel.h"
#include "export/export.h"
#include "report/report.h"

#define SUSPECTS 20
#define LAYERS 8
#define ROWS 100
#define SPARK_POINTS 40
#define BOXES 1000      /* in a flame graph of the chosen metric */
#define FEWER_BOXES 300 /* in the others, which are most of the file */

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data:\">\n"
    "<title>profview</title>\n<body>\n"
    "<noscript>This profile needs JavaScript to be shown.</noscript>\n"
    "<script type=\"application/json\" id=\"baked\">";

struct baker {
    struct session *session;
    const struct query *query;
    const struct metric *chosen;
    json_t *answers;
};

static bool bake(struct baker *baker, const char *key, report_builder *build,
                 const struct query *query, struct error *err)
{
    if (!cancel_check(err))
        return false;
    json_t *answer = build(baker->session, query, err);
    if (!answer)
        return false;
    if (json_object_set_new(baker->answers, key, answer) != 0)
        return error_memory(err);
    return true;
}

/* The table and the flame graphs. A path makes sense in only one direction. */
static bool bake_moment(struct baker *baker, struct query query, const char *moment,
                        struct error *err)
{
    char key[128];
    snprintf(key, sizeof key, "top %s %s", query.metric, moment);
    query.limit = ROWS;
    query.spark = SPARK_POINTS;
    if (!bake(baker, key, report_top, &query, err))
        return false;
    query.limit = strcmp(query.metric, baker->chosen->name) == 0 ? BOXES : FEWER_BOXES;
    for (int inverted = 0; inverted <= 1; inverted++) {
        if (query.path.count && inverted != baker->query->inverted)
            continue;
        snprintf(key, sizeof key, "flame %s %s %d", query.metric, moment, inverted);
        query.inverted = inverted;
        if (!bake(baker, key, report_flame, &query, err))
            return false;
    }
    return true;
}

static struct query over_whole_run(struct query query)
{
    query.at = query.from = query.to = (struct moment){0};
    return query;
}

static bool bake_metric(struct baker *baker, const struct metric *metric, struct error *err)
{
    struct query query = *baker->query;
    query.metric = metric->name;
    if (metric->kind != METRIC_WHOLE_RUN) {
        char key[128];
        snprintf(key, sizeof key, "series %s", metric->name);
        struct query chart = over_whole_run(query);
        chart.limit = LAYERS;
        if (!bake(baker, key, report_series, &chart, err))
            return false;
    }
    if (query.at.kind != MOMENT_DEFAULT || query_is_range(&query))
        return bake_moment(baker, query, "chosen", err);
    query.at.kind = MOMENT_PEAK;
    if (metric->kind == METRIC_LEVEL && !bake_moment(baker, query, "peak", err))
        return false;
    query.at.kind = MOMENT_END;
    return bake_moment(baker, query, "end", err);
}

/* A metric that cannot take the query, such as one that the base lacks, is left out. */
static bool bake_if_possible(struct baker *baker, const struct metric *metric, struct error *err)
{
    struct query query = *baker->query;
    query.metric = metric->name;
    struct summary summary;
    if (!query_summary(baker->session->engine, &query, &summary, err))
        return err->kind != ERROR_FAILURE;
    return bake_metric(baker, metric, err);
}

static bool bake_answers(struct baker *baker, struct error *err)
{
    const struct profile *profile = baker->session->profile;
    struct query whole = over_whole_run(*baker->query);
    whole.limit = SUSPECTS;
    if (!bake(baker, "info", report_info, &whole, err) ||
        (leaks_can_judge(profile) && !bake(baker, "leaks", report_leaks, &whole, err)))
        return false;
    struct query holders = {.mine = whole.mine, .library = whole.library, .limit = SUSPECTS};
    if (profile->traits.has_holders && !bake(baker, "holders", report_holders, &holders, err))
        return false;
    for (size_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        bool ok = metric == baker->chosen ? bake_metric(baker, metric, err)
                                          : bake_if_possible(baker, metric, err);
        if (!ok)
            return false;
    }
    return true;
}

static json_t *add_filters(json_t *filters, const char *name, const text_list *values)
{
    struct buffer text = {0};
    for (size_t i = 0; i < values->count; i++) {
        buffer_clear(&text);
        buffer_printf(&text, "%s %s", name, values->items[i]);
        filters = report_append(filters, text.failed ? NULL : report_text(text.data));
    }
    buffer_free(&text);
    return filters;
}

/* What the page says about how the file was made. */
static json_t *query_json(const struct query *query, const struct metric *metric)
{
    json_t *filters = add_filters(json_array(), "path", &query->path);
    filters = add_filters(filters, "focus", &query->focus);
    filters = add_filters(filters, "ignore", &query->ignore);
    filters = add_filters(filters, "hide", &query->hide);
    filters = add_filters(filters, "library", &query->library);
    filters = add_filters(filters, "mine", &query->mine);
    if (query->user_code)
        filters = report_append(filters, json_string("user-code"));
    if (block_filter_in_use(&query->blocks))
        filters = report_append(filters, json_string("block filters"));
    return json_pack("{s:o, s:s, s:b, s:o}", "metric", report_text(metric->name), "by",
                     grouping_names[query->by], "inverted", query->inverted, "filters", filters);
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
    json_t *baked = json_pack("{s:o, s:o, s:{}}", "files", files_json(), "query",
                              query_json(request->query, metric), "answers");
    struct baker baker = {request->session, request->query, metric,
                          json_object_get(baked, "answers")};
    bool ok = report_done(baked, err) && bake_answers(&baker, err) && write_page(baked, out, err);
    json_decref(baked);
    return ok;
}

const struct exporter html_exporter = {
    .name = "html",
    .file_name = "profile.html",
    .media_type = "text/html; charset=utf-8",
    .screen_options = SCREEN_ZOOM | SCREEN_HEAP_LINE | SCREEN_FLAME | SCREEN_BOX | SCREEN_VIEW |
                      SCREEN_EXPAND | SCREEN_TRUNK,
    .write = write_html,
};
