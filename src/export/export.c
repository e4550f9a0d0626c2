/* The table of output formats. */
#include "export/export.h"

#include <string.h>
#include <strings.h>

#include "base/buffer.h"

const struct exporter *const exporters[] = {
    &pprof_exporter,
    &perfetto_exporter,
    &folded_exporter,
    &csv_exporter,
    &html_exporter,
    &svg_exporter,
    &png_exporter,
    &pdf_exporter,
    &stat_exporter,
    &dot_exporter,
    NULL,
};

const struct exporter *exporter_find(const char *name, struct error *err)
{
    for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
        if (strcasecmp((*exporter)->name, name) == 0)
            return *exporter;

    struct buffer names = {0};
    for (size_t i = 0; exporters[i]; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", exporters[i]->name);
    error_format(err, ERROR_USAGE, "unknown format '%.100s'; the formats are %s", name,
                 buffer_text(&names));
    buffer_free(&names);
    return NULL;
}

bool exporter_check(const struct exporter *exporter, const struct export_request *request,
                    struct error *err)
{
    enum export_content content = exporter->content;
    if (exporter->choose && !exporter->choose(request, &content, err))
        return false;
    return export_check_options(request, content, err);
}

static bool has_extension(const char *path, const char *extension)
{
    size_t size = strlen(extension);
    if (strlen(path) <= size)
        return false;
    const char *end = path + strlen(path) - size;
    return end[-1] == '.' && strcasecmp(end, extension) == 0;
}

const struct exporter *exporter_for_path(const char *path)
{
    for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
        if (has_extension(path, strchr((*exporter)->file_name, '.') + 1) ||
            has_extension(path, (*exporter)->name))
            return *exporter;
    return NULL;
}
