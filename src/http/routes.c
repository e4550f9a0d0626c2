/* The page's files, the reports, downloads, and the state of the server. */
#include "http/routes.h"

#include <string.h>

#include "analysis/compare.h"
#include "assets/assets.h"
#include "base/cancel.h"
#include "base/text.h"
#include "http/download.h"
#include "http/status.h"
#include "present/activities.h"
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
    bool ok = true;
    bool has_grouping = false;
    for (size_t i = 0; ok && i < request->parameters.count; i++) {
        const struct parameter *parameter = &request->parameters.items[i];
        if (strcmp(parameter->name, EDITION_PARAMETER) != 0)
            ok = query_set(&query, parameter->name, parameter->value, err);
        has_grouping |=
            strcmp(parameter->name, "by") == 0 && parameter->value && parameter->value[0];
    }
    if (build == report_compare && !has_grouping)
        compare_choose_grouping(session->profile, &query);
    ok = ok && response_json(response, build(session, &query, err), err);
    query_free(&query);
    return ok;
}

static bool answer_in_turn(struct served *served, report_builder *build,
                           const struct request *request, struct response *response,
                           struct error *err)
{
    struct edition *edition = status_hold_edition(served, request, response);
    if (!edition)
        return true;
    bool ok = gate_enter(request->queries, err);
    if (ok) {
        ok = answer_report(build, edition->session, request, response, err);
        gate_leave(request->queries);
    }
    served_release(served, edition);
    return ok;
}

static bool answer_api(struct served *served, const char *name, const struct request *request,
                       struct response *response, struct error *err)
{
    if (status_has_route(name)) {
        /* An update is for every client, and goes on without the one that asked. */
        cancel_use(NULL);
        error_set_activity(&activity_reading);
        return status_answer(served, name, request, response, err);
    }

    error_set_activity(activity_named(name));
    report_builder *build = report_find(name);
    if (build)
        return answer_in_turn(served, build, request, response, err);
    if (strcmp(name, "export") == 0)
        return download_answer(served, request, response, err);
    response_error(response, HTTP_NOT_FOUND, "there is nothing at %s", request->path);
    return true;
}

/* Only these can have a path that is too long for an address. */
static bool takes_post(const char *path)
{
    if (!text_starts_with(path, API_PREFIX))
        return false;
    const char *name = path + strlen(API_PREFIX);
    return report_find(name) || strcmp(name, "export") == 0;
}

void routes_answer(void *context, const struct request *request, struct response *response)
{
    struct error err;
    if (request->is_post && !takes_post(request->path))
        response_error(response, HTTP_BAD_METHOD, "POST is served only for reports and exports");
    else if (!text_starts_with(request->path, API_PREFIX))
        answer_asset(request->path, response);
    else if (!answer_api(context, request->path + strlen(API_PREFIX), request, response, &err))
        response_error(response, err.kind == ERROR_FAILURE ? HTTP_FAILURE : HTTP_BAD_REQUEST, "%s",
                       err.message);
}
