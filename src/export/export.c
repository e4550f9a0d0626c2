/* The table of output formats. */
#include "export/export.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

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
