/* Any web site can make a browser send these requests, though it cannot read the answers. So those
 * that drop a run, or make the server keep one, must name the profile's identity. Only `reload`
 * need not, and it does nothing unless the file is longer. */
#include "http/status.h"

#include <string.h>

#include "export/export.h"
#include "report/report.h"

static const char *const change_names[] = {
    [FILE_UNCHANGED] = "unchanged",
    [FILE_GROWN] = "grown",
    [FILE_REPLACED] = "replaced",
    [FILE_MISSING] = "missing",
};

/* The last value of that name: "" if it has none, and NULL if the name is not there. */
static const char *parameter(const struct request *request, const char *name)
{
    for (size_t i = request->parameters.count; i-- > 0;) {
        const struct parameter *each = &request->parameters.items[i];
        if (strcmp(each->name, name) == 0)
            return each->value ? each->value : "";
    }
    return NULL;
}

struct edition *status_hold_edition(struct served *served, const struct request *request,
                                    struct response *response)
{
    const char *name = parameter(request, EDITION_PARAMETER);
    if (!name)
        return served_hold(served);
    struct edition *edition = served_hold_named(served, name);
    if (!edition)
        response_error(response, HTTP_CONFLICT,
                       "the server no longer has this edition of the profile");
    return edition;
}

/* ---- The status ---- */

static json_t *list_exports(const struct profile *profile)
{
    json_t *formats = json_array();
    for (const struct exporter *const *each = exporters; *each; each++)
        if (!(*each)->applies || (*each)->applies(profile))
            formats = report_append(formats, json_string((*each)->name));
    return formats;
}

static json_t *list_end_warnings(const struct profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->warnings.count; i++)
        if (following_expects_warning(profile->warnings.items[i]))
            list = report_append(list, report_text(profile->warnings.items[i]));
    return list;
}

static json_t *describe(struct served *served, const struct edition *edition)
{
    const struct session *session = edition->session;
    enum file_change change = session_file_change(session);
    struct following following = served_following(served);
    json_t *status = json_object();
    status = report_set(status, "grown", json_boolean(session_has_grown(session)));
    status = report_set(status, "generation", json_integer(edition->generation));
    status = report_set(status, "exports", list_exports(session->profile));
    status = report_set(status, "id", json_string(edition->id));
    status = report_set(status, "edition", json_string(edition->name));
    status = report_set(status, "file", json_string(change_names[change]));
    status = report_set(status, "intact", json_boolean(session_is_intact(session)));
    status = report_set(status, "writing", json_boolean(following_sees_writer(&following, change)));
    return report_set(status, "end_warnings", list_end_warnings(session->profile));
}

static void keep_for_client(struct served *served, const struct request *request,
                            struct edition *newest)
{
    const char *client = parameter(request, "client");
    const char *name = parameter(request, EDITION_PARAMETER);
    if (!client || !name)
        return;
    struct edition *shown = served_hold_named(served, name);
    if (!shown)
        return;
    served_keep(served, client, shown, newest);
    served_release(served, shown);
}

static bool answer_status(struct served *served, const struct request *request,
                          struct response *response, struct error *err)
{
    struct edition *edition = served_hold(served);
    keep_for_client(served, request, edition);
    json_t *status = describe(served, edition);
    served_release(served, edition);
    return response_json(response, report_done(status, err), err);
}

/* ---- Updates ---- */

static bool choose_replacement(const struct request *request, enum served_update *update,
                               struct error *err)
{
    const char *compare = parameter(request, "compare");
    bool compares = false;
    if (compare && !query_parse_switch(compare, &compares, err))
        return error_prefix(err, "compare");
    *update = compares ? UPDATE_COMPARE : UPDATE_SHOW;
    return true;
}

/* For `follow` and `replace`. */
static bool answer_update(struct served *served, const char *name, const struct request *request,
                          struct response *response, struct error *err)
{
    enum served_update update = UPDATE_FOLLOW;
    if (strcmp(name, "replace") == 0 && !choose_replacement(request, &update, err))
        return false;
    const char *id = parameter(request, "id");
    if (!id)
        return error_usage(err, "%s needs the id that /api/status gives", name);
    struct edition *newest = served_hold(served);
    bool is_served = strcmp(newest->id, id) == 0;
    keep_for_client(served, request, newest);
    served_release(served, newest);
    if (!is_served) {
        response_error(response, HTTP_CONFLICT, "the server now has another profile");
        return true;
    }
    if (!served_update(served, update, id, err))
        return false;
    return answer_status(served, request, response, err);
}

bool status_has_route(const char *name)
{
    static const char *const routes[] = {"status", "reload", "follow", "replace"};
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i], name) == 0)
            return true;
    return false;
}

bool status_answer(struct served *served, const char *name, const struct request *request,
                   struct response *response, struct error *err)
{
    const char *client = parameter(request, "client");
    if (client && (!*client || strlen(client) > CLIENT_NAME_LIMIT))
        return error_usage(err, "client takes a name of 1 to %d bytes", CLIENT_NAME_LIMIT);
    if (strcmp(name, "follow") == 0 || strcmp(name, "replace") == 0)
        return answer_update(served, name, request, response, err);
    if (strcmp(name, "reload") == 0 && !served_update(served, UPDATE_RELOAD, NULL, err))
        return false;
    return answer_status(served, request, response, err);
}
