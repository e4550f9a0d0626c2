/* The page's files, the reports, downloads, and the state of the server. */
#include "http/routes.h"

#include <string.h>

#include "analysis/compare.h"
#include "assets/assets.h"
#include "base/text.h"
#include "export/export.h"
#include "http/status.h"
#include "report/report.h"

#define API_PREFIX "/api/"

static void answer_asset(const char *path, struct response *response)
{
    const struct asset *asset = NULL;
    if (path[0] == '/')
        asset = asset_find(path[1] ? path + 1 : "index.html");
    if (!asset) {
        response_error(response, HTTP_NOT_FOUND, "there is nothing at %s", path);
        return;
    }
    *response = (struct response){.status = HTTP_OK,
                                  .media_type = asset_media_type(asset),
                                  .body = strdup(asset->text),
                                  .size = strlen(asset->text)};
}

static bool answer_report(report_builder *build, struct session *session,
                          const struct request *request, struct response *response,
                          struct error *err)
{
    struct query query;
    query_init(&query);
    if (build == report_compare)
        query.by = compare_grouping(session->profile);
    bool ok = true;
    for (size_t i = 0; ok && i < request->parameters.count; i++) {
        const struct parameter *parameter = &request->parameters.items[i];
        if (strcmp(parameter->name, EDITION_PARAMETER) != 0)
            ok = query_set(&query, parameter->name, parameter->value, err);
    }
    ok = ok && response_json(response, build(session, &query, err), err);
    query_free(&query);
    return ok;
}

static bool write_export(const struct exporter *exporter, const struct export_request *export,
                         struct response *response, struct error *err)
{
    struct response download = {
        .status = HTTP_OK, .media_type = exporter->media_type, .file_name = exporter->file_name};
    if (exporter->applies && !exporter->applies(export->session->profile))
        return error_request(err, "this profile cannot be exported as %s", exporter->name);
    if (export->plot && !exporter->takes_plot)
        return error_usage(err, "plot does not apply to %s", exporter->name);
    FILE *out = open_memstream(&download.body, &download.size);
    if (!out)
        return error_memory(err);
    bool ok = exporter->write(export, out, err) && (!ferror(out) || error_memory(err));
    if (fclose(out) != 0 && ok)
        ok = error_memory(err);
    if (ok)
        *response = download;
    else
        free(download.body);
    return ok;
}

static bool answer_export(struct session *session, const struct request *request,
                          struct response *response, struct error *err)
{
    struct query query;
    query_init(&query);
    struct export_request export = {.session = session, .query = &query};
    const char *format = "";
    bool ok = true;
    for (size_t i = 0; ok && i < request->parameters.count; i++) {
        const struct parameter *parameter = &request->parameters.items[i];
        if (strcmp(parameter->name, "format") == 0)
            format = parameter->value ? parameter->value : "";
        else if (strcmp(parameter->name, "plot") == 0)
            export.plot = parameter->value;
        else if (strcmp(parameter->name, EDITION_PARAMETER) != 0)
            ok = query_set(&query, parameter->name, parameter->value, err);
        export.by_given |= strcmp(parameter->name, "by") == 0;
        export.limit_given |= strcmp(parameter->name, "limit") == 0;
    }
    const struct exporter *exporter = ok ? exporter_find(format, err) : NULL;
    ok = exporter && write_export(exporter, &export, response, err);
    query_free(&query);
    return ok;
}

static bool answer_api(struct served *served, const char *name, const struct request *request,
                       struct response *response, struct error *err)
{
    if (status_has_route(name))
        return status_answer(served, name, request, response, err);

    struct edition *edition = status_hold_edition(served, request, response);
    if (!edition)
        return true;
    report_builder *build = report_find(name);
    bool ok = true;
    if (build)
        ok = answer_report(build, edition->session, request, response, err);
    else if (strcmp(name, "export") == 0)
        ok = answer_export(edition->session, request, response, err);
    else
        response_error(response, HTTP_NOT_FOUND, "there is nothing at %s", request->path);
    served_release(served, edition);
    return ok;
}

void routes_answer(void *context, const struct request *request, struct response *response)
{
    struct error err;
    if (!text_starts_with(request->path, API_PREFIX))
        answer_asset(request->path, response);
    else if (!answer_api(context, request->path + strlen(API_PREFIX), request, response, &err))
        response_error(response, err.kind == ERROR_FAILURE ? HTTP_FAILURE : HTTP_BAD_REQUEST, "%s",
                       err.message);
}
