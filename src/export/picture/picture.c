/* SVG, PNG and PDF: one of the plots, drawn to a scene and rendered. */
#include <string.h>

#include "export/picture/plot.h"
#include "export/picture/render.h"

#define PICTURE_OPTIONS (SCREEN_PLOT | SCREEN_ZOOM | SCREEN_HEAP_LINE | SCREEN_FLAME | SCREEN_BOX)

static const struct {
    const char *name, *title;
    plot_drawer *draw;
    unsigned screen_options;
} plots[] = {
    {"chart", "the chart", plot_chart, SCREEN_ZOOM | SCREEN_HEAP_LINE},
    {"flame", "the flame graph", plot_flame, SCREEN_FLAME | SCREEN_BOX},
    {"graph", "the call graph", plot_graph, 0},
    {"timeline", "the timeline", plot_timeline, SCREEN_ZOOM},
};

/* The chart, unless there is no course over time to show, or the profile is a log of calls. */
static const char *default_plot(const struct session *session, const struct metric *metric)
{
    const struct profile *profile = session->profile;
    if (session->base || metric->kind == METRIC_WHOLE_RUN)
        return "flame";
    if (profile->traits.logs_calls)
        return "timeline";
    return profile->snapshots.count > 1 ? "chart" : "flame";
}

static plot_drawer *choose_plot(const struct export_request *request, struct error *err)
{
    const struct metric *metric = engine_metric(request->session->engine, request->query, err);
    if (!metric)
        return NULL;
    const char *name = request->plot ? request->plot : default_plot(request->session, metric);
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        if (strcmp(plots[i].name, name) != 0)
            continue;
        unsigned allowed = SCREEN_PLOT | plots[i].screen_options;
        return export_request_check(request, allowed, plots[i].title, err) ? plots[i].draw : NULL;
    }
    error_format(err, ERROR_USAGE,
                 "unknown plot '%.100s'; the plots are chart, flame, timeline, graph", name);
    return NULL;
}

static bool write_picture(const struct export_request *request, enum picture_format format,
                          FILE *out, struct error *err)
{
    plot_drawer *draw = choose_plot(request, err);
    struct scene scene = {.width = PLOT_WIDTH};
    bool ok = draw && draw(request, &scene, err) && (!scene.failed || error_memory(err));
    scene.height += PLOT_MARGIN / 2.0;
    ok = ok && render_scene(&scene, format, out, err);
    scene_free(&scene);
    return ok;
}

static bool write_svg(const struct export_request *request, FILE *out, struct error *err)
{
    return write_picture(request, PICTURE_SVG, out, err);
}

static bool write_png(const struct export_request *request, FILE *out, struct error *err)
{
    return write_picture(request, PICTURE_PNG, out, err);
}

static bool write_pdf(const struct export_request *request, FILE *out, struct error *err)
{
    return write_picture(request, PICTURE_PDF, out, err);
}

static bool can_draw(const struct profile *profile)
{
    (void)profile;
    return render_is_available();
}

const struct exporter svg_exporter = {
    .name = "svg",
    .file_name = "profile.svg",
    .media_type = "image/svg+xml",
    .screen_options = PICTURE_OPTIONS,
    .applies = can_draw,
    .write = write_svg,
};

const struct exporter png_exporter = {
    .name = "png",
    .file_name = "profile.png",
    .media_type = "image/png",
    .binary = true,
    .screen_options = PICTURE_OPTIONS,
    .applies = can_draw,
    .write = write_png,
};

const struct exporter pdf_exporter = {
    .name = "pdf",
    .file_name = "profile.pdf",
    .media_type = "application/pdf",
    .binary = true,
    .screen_options = PICTURE_OPTIONS,
    .applies = can_draw,
    .write = write_pdf,
};
