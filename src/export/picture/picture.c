/* SVG, PNG and PDF: one of the plots, drawn to a scene and rendered. */
#include "export/picture/plot.h"
#include "export/picture/render.h"

static const struct {
    plot_drawer *draw;
    enum export_content content;
} plots[] = {
    [PLOT_CHART] = {plot_chart, CONTENT_CHART},
    [PLOT_FLAME] = {plot_flame, CONTENT_FLAME},
    [PLOT_GRAPH] = {plot_graph, CONTENT_GRAPH},
    [PLOT_TIMELINE] = {plot_timeline, CONTENT_TIMELINE},
};

/* The chart, unless there is no course over time to show, or the profile is a log of calls. */
static enum plot default_plot(const struct session *session, const struct metric *metric)
{
    const struct profile *profile = session->profile;
    if (session->base || metric->kind == METRIC_WHOLE_RUN)
        return PLOT_FLAME;
    if (profile->traits.logs_calls)
        return PLOT_TIMELINE;
    return profile->snapshots.count > 1 ? PLOT_CHART : PLOT_FLAME;
}

static bool choose_plot(const struct export_request *request, enum plot *plot, struct error *err)
{
    const struct metric *metric = engine_metric(request->session->engine, request->query, err);
    if (!metric)
        return false;
    *plot = request->given & SCREEN_PLOT ? request->plot : default_plot(request->session, metric);
    return true;
}

static bool choose_picture(const struct export_request *request, enum export_content *content,
                           struct error *err)
{
    enum plot plot;
    if (!choose_plot(request, &plot, err))
        return false;
    *content = plots[plot].content;
    return true;
}

static bool write_picture(const struct export_request *request, enum picture_format format,
                          FILE *out, struct error *err)
{
    enum plot plot;
    if (!choose_plot(request, &plot, err))
        return false;
    struct scene scene = {.width = PLOT_WIDTH};
    bool ok = plots[plot].draw(request, &scene, err) && (!scene.failed || error_memory(err));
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
    .choose = choose_picture,
    .applies = can_draw,
    .write = write_svg,
};

const struct exporter png_exporter = {
    .name = "png",
    .file_name = "profile.png",
    .media_type = "image/png",
    .binary = true,
    .choose = choose_picture,
    .applies = can_draw,
    .write = write_png,
};

const struct exporter pdf_exporter = {
    .name = "pdf",
    .file_name = "profile.pdf",
    .media_type = "application/pdf",
    .binary = true,
    .choose = choose_picture,
    .applies = can_draw,
    .write = write_pdf,
};
