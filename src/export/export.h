/* The formats that profview writes. A format is a `struct exporter` and a row in export.c. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include <stdio.h>

#include "answer/chart.h"
#include "session/session.h"

struct export_request {
    struct session *session;
    const struct query *query;
    bool by_given;    /* whether the user chose query->by; if not, the format has its own default */
    bool limit_given; /* likewise for query->limit, which only pictures heed */
    const char *plot; /* for pictures: "chart", "flame" or "timeline"; NULL for the default */
};

struct exporter {
    const char *name;
    const char *file_name; /* the default */
    const char *media_type;
    bool binary;     /* unfit for a terminal */
    bool takes_plot; /* whether request->plot means anything to it */
    /* Whether it has anything to say about this profile, in this build; NULL for always. */
    bool (*applies)(const struct profile *profile);
    /* The caller checks the stream for write errors. */
    bool (*write)(const struct export_request *request, FILE *out, struct error *err);
};

extern const struct exporter pprof_exporter, perfetto_exporter, folded_exporter, csv_exporter,
    html_exporter, svg_exporter, png_exporter, pdf_exporter, stat_exporter;

/* Ended by NULL. */
extern const struct exporter *const exporters[];

/* NULL, with a usage error that lists the formats, if there is none of that name. */
const struct exporter *exporter_find(const char *name, struct error *err);

/* The format whose default file name ends as this path does, or NULL. */
const struct exporter *exporter_for_path(const char *path);

/* ---- For writing exporters ---- */

/* The request's query, by function unless the user chose a grouping. It borrows the lists. */
struct query export_query_by_function(const struct export_request *request);

/* The request's chart, with this many layers and "other". Refuses what has no course over time. */
bool export_chart(const struct export_request *request, size_t layers, struct chart *chart,
                  struct error *err);

#endif
