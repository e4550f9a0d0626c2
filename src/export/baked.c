/* Each answer is stored under a key that has its route, and then what it depends on:
 *
 *     info, leaks                                     of the whole run, as on the served page
 *     series METRIC
 *     holders MOMENT
 *     top, graph and why-empty METRIC MOMENT
 *     flame and search METRIC MOMENT INVERTED
 *     zoomed, opened                                  the flame graph and the open rows, as it
 * opens
 *
 * A table has its largest rows as the server gives them. To be sorted and searched it needs the
 * others too, so `all` has each row as a short list: the index of its group, and its figures. */
#include "export/baked.h"

#include <string.h>

#include "analysis/leaks.h"
#include "answer/total.h"
#include "base/cancel.h"
#include "present/graph_drawing.h"
#include "report/report.h"
#include "report/values.h"

#define SUSPECTS 20
#define HOLDERS 200
#define LAYERS 8
#define ROWS 100 /* that have a sparkline, in each order */
#define CHILD_ROWS 20
#define SPARK_POINTS 40
#define BOXES 2000      /* in a flame graph as the page opens */
#define OTHER_BOXES 700 /* in the others of the chosen metric */
#define FEWER_BOXES 300 /* in those of other metrics, which are most of the file */
#define MATCHES 30
#define GRAPH_NODES 20

struct baker {
    const struct export_request *request;
    const struct metric *chosen;
    json_t *answers;
    json_t *groups, *index_of_key;
};

/* One metric at one moment. */
struct sight {
    struct query query;
    const char *moment;
    bool is_opening;
};

/* ---- The first screen ---- */

static bool has_chosen_moment(const struct query *query)
{
    enum moment_kind kind = query->at.kind;
    return query_is_range(query) ||
           (kind != MOMENT_DEFAULT && kind != MOMENT_PEAK && kind != MOMENT_END);
}

const char *baked_opening_moment(const struct export_request *request, const struct metric *chosen)
{
    const struct query *query = request->query;
    if (has_chosen_moment(query))
        return "chosen";
    if (query->at.kind == MOMENT_PEAK && chosen->kind != METRIC_WHOLE_RUN)
        return "peak";
    if (query->at.kind == MOMENT_DEFAULT && chosen->kind == METRIC_LEVEL && !request->session->base)
        return "peak";
    return "end";
}

size_t baked_graph_limit(const struct export_request *request)
{
    bool shows_graph = request->view && strcmp(request->view, "graph") == 0;
    if (shows_graph && request->limit_given)
        return graph_drawing_limit(request->query->limit);
    return GRAPH_NODES;
}

/* ---- Storing ---- */

static json_t *ask(const struct baker *baker, report_builder *build, const struct query *query,
                   struct error *err)
{
    if (!cancel_check(err))
        return NULL;
    return build(baker->request->session, query, err);
}

/* Takes over the answer, which is NULL after a failure. */
static bool store(json_t *object, const char *key, json_t *answer, struct error *err)
{
    if (!answer)
        return false;
    if (json_object_set_new(object, key, answer) != 0)
        return error_memory(err);
    return true;
}

static bool bake(struct baker *baker, const char *key, report_builder *build,
                 const struct query *query, struct error *err)
{
    return store(baker->answers, key, ask(baker, build, query, err), err);
}

static struct sentence key_of(const char *route, const struct sight *sight)
{
    struct sentence key = {""};
    sentence_append(&key, "%s %s %s", route, sight->query.metric, sight->moment);
    return key;
}

/* ---- Tables ---- */

static const char *const group_fields[] = {"key",  "name",         "function",  "file",
                                           "line", "first_column", "end_column"};

/* The index of a row's group, which all tables share. */
static json_t *group_index(struct baker *baker, json_t *row)
{
    const char *key = json_string_value(json_object_get(row, "key"));
    json_t *index = json_object_get(baker->index_of_key, key);
    if (index)
        return json_incref(index);

    json_t *group = json_object();
    for (size_t i = 0; i < COUNT_OF(group_fields); i++) {
        json_t *value = json_object_get(row, group_fields[i]);
        if (value)
            group = report_set(group, group_fields[i], json_incref(value));
    }
    index = json_integer((json_int_t)json_array_size(baker->groups));
    if (json_array_append_new(baker->groups, group) == 0 &&
        json_object_set(baker->index_of_key, key, index) == 0)
        return index;
    json_decref(index);
    return NULL;
}

static bool is_group_field(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(group_fields); i++)
        if (strcmp(group_fields[i], name) == 0)
            return true;
    return false;
}

/* The rows of one table all have the same figures. */
static json_t *pack_rows(struct baker *baker, json_t *rows)
{
    json_t *columns = json_array();
    const char *name;
    json_t *value;
    json_object_foreach(json_array_get(rows, 0), name, value)
    {
        if (!is_group_field(name))
            columns = report_append(columns, json_string(name));
    }

    json_t *lists = json_array();
    for (size_t i = 0; lists && i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_t *list = report_append(json_array(), group_index(baker, row));
        for (size_t column = 0; column < json_array_size(columns); column++) {
            value = json_object_get(row, json_string_value(json_array_get(columns, column)));
            list = report_append(list, value ? json_incref(value) : json_null());
        }
        lists = report_append(lists, list);
    }
    return json_pack("{s:o, s:o}", "columns", columns, "rows", lists);
}

/* In the order of their names, so that the page need not know that. */
static bool add_all_rows(struct baker *baker, json_t *table, struct query query, struct error *err)
{
    query.limit = 0;
    query.spark = 0;
    query.sort = SORT_NAME;
    json_t *whole = ask(baker, report_top, &query, err);
    if (!whole)
        return false;
    json_t *packed = pack_rows(baker, json_object_get(whole, "rows"));
    json_decref(whole);
    return store(table, "all", report_done(packed, err), err);
}

/* Adds the sparklines of a query's rows to those that the table has, by key. */
static bool add_sparks(struct baker *baker, json_t *table, const struct query *query,
                       struct error *err)
{
    json_t *answer = ask(baker, report_top, query, err);
    if (!answer)
        return false;
    json_t *sparks = json_object_get(table, query->spark_total ? "total_sparks" : "sparks");
    json_t *rows = json_object_get(answer, "rows");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_t *spark = json_object_get(row, "spark");
        const char *key = json_string_value(json_object_get(row, "key"));
        ok = !spark || store(sparks, key, json_incref(spark), err);
    }
    json_decref(answer);
    return ok;
}

static struct query table_query(const struct sight *sight, enum sort_order sort, size_t limit)
{
    struct query query = sight->query;
    query.sort = sort;
    query.limit = limit;
    query.spark = SPARK_POINTS;
    query.spark_total = sort == SORT_TOTAL && query_is_flat(&query);
    return query;
}

static bool bake_table(struct baker *baker, const struct sight *sight, struct error *err)
{
    struct query query = table_query(sight, SORT_VALUE, ROWS);
    json_t *table = ask(baker, report_top, &query, err);
    if (!store(baker->answers, key_of("top", sight).text, table, err))
        return false;
    if (json_object_set_new(table, "sparks", json_object()) != 0 ||
        json_object_set_new(table, "total_sparks", json_object()) != 0)
        return error_memory(err);
    if (!add_all_rows(baker, table, query, err))
        return false;

    query = table_query(sight, query_is_flat(&query) ? SORT_TOTAL : SORT_SELF, ROWS);
    if ((query_is_flat(&query) || query.inverted) && !add_sparks(baker, table, &query, err))
        return false;

    const struct query *asked = baker->request->query;
    if (!sight->is_opening || (asked->sort != SORT_NAME && !asked->search))
        return true;
    query = table_query(sight, asked->sort, ROWS);
    query.search = asked->search;
    return add_sparks(baker, table, &query, err);
}

/* Stores the table under a row and under each row above it. `id` is cut up on the way. */
static bool open_rows(struct baker *baker, struct query *query, const char *whole_id, char *id,
                      struct error *err)
{
    json_t *opened = json_object_get(baker->answers, "opened");
    for (char *rest = id; rest;) {
        char *key = strsep(&rest, "\t");
        if (!array_push(&query->path, key))
            return error_memory(err);
        char *above = strndup(whole_id, (size_t)(key - id) + strlen(key));
        if (!above)
            return error_memory(err);
        bool ok = json_object_get(opened, above) != NULL;
        if (!ok)
            ok = store(opened, above, ask(baker, report_top, query, err), err);
        free(above);
        if (!ok)
            return false;
    }
    return true;
}

static bool bake_open_rows(struct baker *baker, const struct sight *sight, struct error *err)
{
    if (json_object_set_new(baker->answers, "opened", json_object()) != 0)
        return error_memory(err);
    const struct export_request *request = baker->request;
    const text_list *path = &sight->query.path;
    for (size_t i = 0; i < request->expanded.count; i++) {
        struct query query = table_query(sight, request->query->sort, CHILD_ROWS);
        /* By total, a row stands for all the stacks that pass through it. */
        if (query_is_flat(&query))
            query.anywhere = query.spark_total;
        query.spark_total = false;
        query.path = (text_list){0};
        char *id = strdup(request->expanded.items[i]);
        bool ok = id && array_append(&query.path, path->items, path->count);
        if (ok)
            ok = open_rows(baker, &query, request->expanded.items[i], id, err);
        else
            error_memory(err);
        array_free(&query.path);
        free(id);
        if (!ok)
            return false;
    }
    return true;
}

/* ---- Flame graphs ---- */

static bool bake_zoomed_flame(struct baker *baker, const struct query *whole, struct error *err)
{
    struct query query;
    if (!export_query_of_box(baker->request, whole, &query, err))
        return false;
    query.limit = BOXES;
    bool ok = bake(baker, "zoomed", report_flame, &query, err);
    array_free(&query.path);
    return ok;
}

static bool bake_flame(struct baker *baker, const struct sight *sight, bool inverted,
                       struct error *err)
{
    const struct export_request *request = baker->request;
    bool is_opening = sight->is_opening && inverted == export_flame_is_top_down(request);
    struct query query = sight->query;
    query.inverted = inverted;
    query.fold = request->query->fold;
    query.search = request->query->search;
    query.limit = strcmp(query.metric, baker->chosen->name) == 0 ? OTHER_BOXES : FEWER_BOXES;
    if (is_opening)
        query.limit = BOXES;

    struct sentence key = key_of("flame", sight);
    sentence_append(&key, " %d", inverted);
    if (!bake(baker, key.text, report_flame, &query, err))
        return false;
    if (is_opening && request->box.count > 0 && !bake_zoomed_flame(baker, &query, err))
        return false;
    if (!query.search)
        return true;
    key = key_of("search", sight);
    sentence_append(&key, " %d", inverted);
    query.limit = MATCHES;
    return bake(baker, key.text, report_search, &query, err);
}

/* ---- The whole ---- */

static bool bake_moment(struct baker *baker, const struct query *query, const char *moment,
                        struct error *err)
{
    const struct export_request *request = baker->request;
    struct sight sight = {*query, moment, false};
    sight.is_opening = strcmp(query->metric, baker->chosen->name) == 0 &&
                       strcmp(moment, baked_opening_moment(request, baker->chosen)) == 0;
    if (!bake_table(baker, &sight, err))
        return false;
    if (sight.is_opening && !bake_open_rows(baker, &sight, err))
        return false;
    if (!bake(baker, key_of("why-empty", &sight).text, report_why_empty, query, err))
        return false;

    /* A path makes sense in only one direction. */
    for (int inverted = 0; inverted <= 1; inverted++) {
        bool applies = query->path.count == 0 || inverted == query->inverted;
        if (applies && !bake_flame(baker, &sight, inverted, err))
            return false;
    }

    struct query graph = *query;
    graph.limit = baked_graph_limit(request);
    graph.search = request->query->search;
    return bake(baker, key_of("graph", &sight).text, report_graph, &graph, err);
}

static bool bake_chart(struct baker *baker, const struct query *query, struct error *err)
{
    struct export_request request = *baker->request;
    struct query whole_run = *query;
    whole_run.at = whole_run.from = whole_run.to = (struct moment){0};
    request.query = &whole_run;
    struct query chart = export_query_of_stretch(&request);
    chart.limit = LAYERS;
    chart.edges = query_is_range(&chart);
    chart.both = request.session->base != NULL;
    struct sentence key = {""};
    sentence_append(&key, "series %s", query->metric);
    return bake(baker, key.text, report_series, &chart, err);
}

/* The request's selection, without what only one view heeds. */
static struct query selection_of(const struct baker *baker, const struct metric *metric)
{
    struct query query = *baker->request->query;
    query.metric = metric->name;
    query.search = NULL;
    query.sort = SORT_VALUE;
    query.fold = false;
    if (metric->kind == METRIC_WHOLE_RUN && query_cuts_run(&query)) {
        /* The page shows it whole at every moment, under the name of that moment. */
        bool is_chosen = has_chosen_moment(&query);
        query.at = (struct moment){0};
        query.from = (struct moment){.kind = is_chosen ? MOMENT_START : MOMENT_DEFAULT};
        query.to = (struct moment){0};
    }
    return query;
}

static bool bake_metric(struct baker *baker, const struct metric *metric, struct error *err)
{
    struct query query = selection_of(baker, metric);
    if (metric->kind != METRIC_WHOLE_RUN && !bake_chart(baker, &query, err))
        return false;
    if (has_chosen_moment(&query))
        return bake_moment(baker, &query, "chosen", err);
    bool has_peak = metric->kind == METRIC_LEVEL ||
                    (metric->kind == METRIC_RUNNING_TOTAL && query.at.kind == MOMENT_PEAK);
    query.at.kind = MOMENT_PEAK;
    if (has_peak && !bake_moment(baker, &query, "peak", err))
        return false;
    query.at.kind = MOMENT_END;
    return bake_moment(baker, &query, "end", err);
}

/* A metric that cannot take the query, such as one that the base lacks, is left out. */
static bool bake_if_possible(struct baker *baker, const struct metric *metric, struct error *err)
{
    struct query query = selection_of(baker, metric);
    struct summary summary;
    if (!query_summary(baker->request->session->engine, &query, &summary, err))
        return err->kind != ERROR_FAILURE;
    return bake_metric(baker, metric, err);
}

/* Before the first heap snapshot there are no holders to list, and the page says so. */
static bool bake_holders_at(struct baker *baker, const char *key, const struct query *query,
                            struct error *err)
{
    json_t *answer = ask(baker, report_holders, query, err);
    if (!answer && err->kind == ERROR_REQUEST)
        answer = report_done(json_pack("{s:o}", "error", report_text(err->message)), err);
    return store(baker->answers, key, answer, err);
}

static bool bake_holders(struct baker *baker, struct query query, struct error *err)
{
    const struct query *asked = baker->request->query;
    query.at = asked->at;
    query.from = asked->from;
    query.to = asked->to;
    query.limit = HOLDERS;
    /* Under another metric, the patterns are meant for the stacks that allocate. */
    if (metric_is_of_holders(baker->chosen)) {
        query.focus = asked->focus;
        query.ignore = asked->ignore;
    }
    if (!bake_holders_at(baker, "holders", &query, err))
        return false;
    if (has_chosen_moment(asked))
        return true;
    query.at.kind = MOMENT_PEAK;
    if (!bake_holders_at(baker, "holders peak", &query, err))
        return false;
    query.at.kind = MOMENT_END;
    return bake_holders_at(baker, "holders end", &query, err);
}

static bool bake_all(struct baker *baker, struct error *err)
{
    const struct profile *profile = baker->request->session->profile;
    const struct query *asked = baker->request->query;
    /* A verdict on some of the stacks would pass for one on the program. */
    struct query whole = {.mine = asked->mine, .library = asked->library, .limit = SUSPECTS};
    if (!bake(baker, "info", report_info, &whole, err))
        return false;
    if (leaks_can_judge(profile) && !bake(baker, "leaks", report_leaks, &whole, err))
        return false;
    if (profile->traits.has_holders && !bake_holders(baker, whole, err))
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

json_t *baked_answers(const struct export_request *request, const struct metric *chosen,
                      struct error *err)
{
    struct baker baker = {request, chosen, json_object(), json_array(), json_object()};
    json_t *baked = json_pack("{s:o, s:o}", "answers", baker.answers, "groups", baker.groups);
    bool ok = baked && baker.index_of_key ? bake_all(&baker, err) : error_memory(err);
    json_decref(baker.index_of_key);
    if (ok)
        return baked;
    json_decref(baked);
    return NULL;
}
