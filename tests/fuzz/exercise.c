#include "exercise.h"

#include <string.h>

#include "export/export.h"
#include "report/report.h"

#define REQUESTS_EACH_RUN 3

static const char *const requests[] = {
    "info",
    "top&spark=8",
    "top&by=function&user-code=1&at=end",
    "top&by=module&inverted=1&metric=allocated-bytes",
    "top&by=symbol&from=0.001&focus=a|1&hide=b",
    "top&metric=live-blocks&size=16..&lifetime=..1",
    "top&metric=calls&by=file",
    "top&metric=byte-seconds&by=line",
    "top&metric=native-bytes&by=line&user-code=1",
    "series&limit=3",
    "series&points=7&from=@1",
    "flame&limit=50&inverted=1",
    "flame&limit=50&fold=1&by=function",
    "flame&limit=50&search=a&by=function",
    "search&search=a&fold=1&by=function",
    "search&search=1&inverted=1&by=line",
    "top&by=file&path=?&anywhere=1&at=largest",
    "top&by=line&spark=8&spark-total=1",
    "series&edges=1&from=0.001&to=0.002",
    "why-empty&by=line&key=?&focus=a&user-code=1&at=start",
    "neighbours&by=line&key=?",
    "source&file=f",
    "stack",
    "pattern&by=function&key=f",
    "leaks",
    "leaks&from=@3&focus=a|f:1&whole-stacks=1",
    "holders",
    "holders&from=@1&to=end&limit=2&focus=a|l",
    "histogram",
    "timeline",
    "timings",
    "pprof",
    "perfetto",
    "folded",
    "csv",
    "stat",
};

static void run_export(struct session *session, const struct query *query, const char *format)
{
    struct error err;
    const struct exporter *exporter = exporter_find(format, &err);
    bool is_data = exporter && strncmp(exporter->media_type, "image/", 6) != 0 &&
                   exporter != &pdf_exporter && exporter != &html_exporter;
    if (!is_data || (exporter->applies && !exporter->applies(session->profile)))
        return;
    FILE *out = fopen("/dev/null", "wb");
    if (!out)
        abort();
    exporter->write(&(struct export_request){.session = session, .query = query}, out, &err);
    fclose(out);
}

static void run_report(struct session *session, const struct query *query, report_builder *build)
{
    struct error err = {0};
    json_t *document = build(session, query, &err);
    /* Memory does not run out here, so this would be a value that JSON cannot hold. */
    if (!document && strstr(err.message, OUT_OF_MEMORY " while") == err.message)
        abort();
    json_decref(document);
}

void exercise_request(struct session *session, const char *request, size_t size)
{
    char *copy = strndup(request, size), *rest = copy;
    if (!copy)
        abort();
    const char *name = strsep(&rest, "&");
    struct query query;
    struct error err;
    query_init(&query);
    bool ok = true;
    for (char *value; ok && (value = strsep(&rest, "&"));) {
        const char *option = strsep(&value, "=");
        ok = query_set(&query, option, value, &err);
    }
    if (ok && report_find(name))
        run_report(session, &query, report_find(name));
    else if (ok)
        run_export(session, &query, name);
    query_free(&query);
    free(copy);
}

/* A few bytes can hold stacks whose text, which exports write out, is rightly enormous. */
static bool is_small(struct profile *profile)
{
    struct error err;
    return !profile_need(profile, PART_TREE, MAIN_TREE, &err) ||
           profile->trees[MAIN_TREE].nodes.count < 5000;
}

void exercise_profile(struct profile *profile, uint64_t choice)
{
    struct error err;
    struct session session = {.name = "fuzz", .profile = profile};
    session.engine = profile && is_small(profile) ? engine_new(profile, NULL, &err) : NULL;
    for (int i = 0; session.engine && i < REQUESTS_EACH_RUN; i++, choice /= COUNT_OF(requests)) {
        const char *request = requests[choice % COUNT_OF(requests)];
        exercise_request(&session, request, strlen(request));
    }
    engine_free(session.engine);
    profile_free(profile);
}
