/* The formats that profview writes. A format is a `struct exporter` and a row in export.c. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include <stdio.h>

#include "export/request.h"

struct exporter {
    const char *name;
    const char *file_name; /* the default */
    const char *media_type;
    bool binary; /* unfit for a terminal */
    /* What it writes for a request. A usage error if that has a plot which the format lacks. */
    bool (*choose)(const struct export_request *request, enum export_content *content,
                   struct error *err);
    enum export_content content; /* if there is no `choose` */
    /* Whether it has anything to say about this profile, in this build; NULL for always. */
    bool (*applies)(const struct profile *profile);
    /* The caller checks the stream for write errors. */
    bool (*write)(const struct export_request *request, FILE *out, struct error *err);
};

extern const struct exporter pprof_exporter, perfetto_exporter, folded_exporter, csv_exporter,
    html_exporter, svg_exporter, png_exporter, pdf_exporter, stat_exporter, dot_exporter;

/* Ended by NULL. */
extern const struct exporter *const exporters[];

/* NULL, with a usage error that lists the formats, if there is none of that name. */
const struct exporter *exporter_find(const char *name, struct error *err);

/* Refuses a request that has an option on which the format would not act. */
bool exporter_check(const struct exporter *exporter, const struct export_request *request,
                    struct error *err);

/* The format whose default file name ends as this path does, or NULL. */
const struct exporter *exporter_for_path(const char *path);

#endif
