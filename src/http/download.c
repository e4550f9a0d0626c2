#include "http/download.h"

#include <string.h>

#include "export/export.h"
#include "http/status.h"

struct download {
    struct query query;
    struct export_request export;
    const struct exporter *exporter;
    struct gate *gate; /* NULL until it has a place there */
    struct served *served;
    struct edition *edition;
};

static void release_download(void *context)
{
    struct download *download = context;
    served_release(download->served, download->edition);
    if (download->gate)
        gate_leave(download->gate);
    export_request_free(&download->export);
    query_free(&download->query);
    free(download);
}

static bool write_download(void *context, FILE *out, struct error *err)
{
    const struct download *download = context;
    return download->exporter->write(&download->export, out, err);
}

static bool read_parameters(struct download *download, const struct request *request,
                            struct error *err)
{
    const char *format = "";
    for (size_t i = 0; i < request->parameters.count; i++) {
        const struct parameter *parameter = &request->parameters.items[i];
        const char *name = parameter->name;
        if (strcmp(name, EDITION_PARAMETER) == 0)
            continue;
        if (strcmp(name, "format") == 0) {
            format = parameter->value ? parameter->value : "";
            continue;
        }
        if (!export_request_set(&download->export, name, parameter->value, err))
            return false;
        if (!export_request_owns(name) && !query_set(&download->query, name, parameter->value, err))
            return false;
    }
    download->exporter = exporter_find(format, err);
    return download->exporter != NULL;
}

static bool prepare(struct download *download, const struct request *request, struct error *err)
{
    if (!read_parameters(download, request, err))
        return false;
    const struct exporter *exporter = download->exporter;
    if (exporter->applies && !exporter->applies(download->export.session->profile))
        return error_request(err, "this profile cannot be exported as %s", exporter->name);
    if (!exporter_check(exporter, &download->export, err))
        return false;
    if (!gate_enter(request->downloads, err))
        return false;
    download->gate = request->downloads;
    return true;
}

bool download_answer(struct served *served, const struct request *request,
                     struct response *response, struct error *err)
{
    struct edition *edition = status_hold_edition(served, request, response);
    if (!edition)
        return true;
    struct download *download = malloc(sizeof *download);
    if (!download) {
        served_release(served, edition);
        return error_memory(err);
    }
    *download = (struct download){
        .export = {.session = edition->session, .query = &download->query, .is_from_viewer = true},
        .served = served,
        .edition = edition,
    };
    query_init(&download->query);
    if (!prepare(download, request, err)) {
        release_download(download);
        return false;
    }

    const struct exporter *exporter = download->exporter;
    struct stream_source source = {write_download, release_download, download};
    if (!response_stream(response, source, err))
        return false;
    response->media_type = exporter->media_type;
    response->file_name = exporter->file_name;
    return true;
}
