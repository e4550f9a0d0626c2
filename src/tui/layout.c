/* One frame: the tabs, the chart, the lines that say what is shown, the view and the footer. As the
 * window shrinks, the parts that matter least give way first. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "answer/chart.h"
#include "answer/total.h"
#include "base/text.h"
#include "base/units.h"
#include "tui/app.h"
#include "tui/cells.h"

#define LEAST_VIEW_HEIGHT 4
#define MOST_PLOT_HEIGHT 19
#define MOST_MESSAGE_LINES 4
#define MORE_WIDTH 2
#define WITH_CALLEES " and its callees"
#define ONLY_THIS_RUN "Below is only the new run, and not the base."

static const struct style accent = {.ink = INK_ACCENT, .bold = true};

/* ---- Tabs ---- */

static void draw_button(struct app *app, struct pen *pen, struct style style, const char *text,
                        click_handler *handler, size_t argument)
{
    struct pen button = pen_take(pen, pen_measure(pen, text) + 2);
    app_hotspot(app, &button, handler, argument);
    pen_printf(&button, style, " %s ", text);
}

static bool has_tab(struct app *app, const struct view *view)
{
    enum request request = view->type->request;
    return view == app_view(app) || (request >= REQUEST_TABLE && request <= REQUEST_HOLDERS &&
                                     request_is_offered(request, app->session->profile));
}

/* How the tabs are made to fit: closer together, and then only so many with their titles. */
struct tab_fit {
    bool is_tight;
    size_t titled; /* the views before this one, and the current one */
};

/* Returns its width, and draws as much as the pen has room for. */
static int draw_view_tab(struct app *app, struct pen *pen, const struct view *view,
                         struct tab_fit fit, bool follows_current)
{
    bool is_current = view == app_view(app);
    bool has_title = is_current || (size_t)(view - app->views) < fit.titled;
    struct label key = request_first_key(view->type->request);
    bool has_gap = is_current || !fit.is_tight || !isdigit((unsigned char)key.text[0]);
    char title[32] = "";
    if (has_title)
        snprintf(title, sizeof title, "%s%s", has_gap ? " " : "", view->type->title);

    /* Tight tabs share a margin, which next to the current one is that one's. */
    const char *left = fit.is_tight && follows_current ? "" : " ";
    const char *right = fit.is_tight && !is_current ? "" : " ";
    int width = (int)(strlen(left) + strlen(key.text) + strlen(title) + strlen(right));
    if (pen_room(pen) == 0)
        return width;

    struct style current = {.ink = INK_BLACK, .paper = INK_ACCENT};
    current.reverse = !screen_has_colour(app->screen);
    struct pen button = pen_take(pen, width);
    app_hotspot(app, &button, app_click_request, view->type->request);
    struct style key_style = screen_has_few_colours(app->screen) ? BOLD : accent;
    pen_printf(&button, is_current ? current : key_style, "%s%s", left, key.text);
    pen_printf(&button, is_current ? current : PLAIN, "%s%s", title, right);
    return width;
}

static int draw_fitted_tabs(struct app *app, struct pen *pen, struct tab_fit fit)
{
    int width = 0;
    bool follows_current = false;
    for (struct view *view = app->views; view < app->views + VIEW_COUNT; view++) {
        if (!has_tab(app, view))
            continue;
        width += draw_view_tab(app, pen, view, fit, follows_current);
        follows_current = view == app_view(app);
    }
    return width;
}

static void draw_view_tabs(struct app *app, struct pen pen)
{
    struct pen nowhere = pen_take(&pen, 0);
    struct tab_fit fit = {.titled = VIEW_COUNT};
    fit.is_tight = draw_fitted_tabs(app, &nowhere, fit) > pen_room(&pen);
    while (fit.titled > 0 && draw_fitted_tabs(app, &nowhere, fit) > pen_room(&pen))
        fit.titled--;
    pen_paper(&pen, INK_BAR);
    draw_fitted_tabs(app, &pen, fit);
    pen_skip(&pen, 1);
    pen_take_end(&pen, 1);
    pen_skip(&pen, pen_room(&pen) - pen_measure(&pen, app->session->name));
    if (pen_room(&pen) >= 8 || pen_room(&pen) >= pen_measure(&pen, app->session->name))
        pen_name(&pen, BOLD, app->session->name);
}

static void click_metric(struct app *app, size_t index, int x)
{
    (void)x;
    app_set_metric(app, index);
}

static void draw_more_metrics(struct app *app, struct pen *pen, size_t nearest)
{
    struct pen button = pen_take(pen, MORE_WIDTH);
    app_hotspot(app, &button, click_metric, nearest);
    pen_skip(&button, 1);
    pen_glyph(&button, FAINT, GLYPH_ELLIPSIS);
}

/* Whole names only. An ellipsis at either end stands for the rest, and leads to the next of them.
 */
static void draw_metric_tabs(struct app *app, struct pen pen)
{
    const struct profile *profile = app->session->profile;
    size_t current = (size_t)(app_metric(app) - profile->metrics), first = current;
    int room = pen_room(&pen) - 2 * MORE_WIDTH;
    int width = pen_measure(&pen, app->state.metric) + 2;
    while (first && (width += pen_measure(&pen, profile->metrics[first - 1].name) + 2) <= room)
        first--;
    if (first > 0)
        draw_more_metrics(app, &pen, first - 1);
    for (size_t i = first; i < profile->metric_count; i++) {
        const char *name = profile->metrics[i].name;
        int spare = i + 1 < profile->metric_count ? MORE_WIDTH : 0;
        if (i > current && pen_measure(&pen, name) + 2 + spare > pen_room(&pen)) {
            draw_more_metrics(app, &pen, i);
            return;
        }
        draw_button(app, &pen, i == current ? accent : FAINT, name, click_metric, i);
    }
}

/* ---- Hints ---- */

/* One hint stands for both steps in time, and one for both ways to scroll. */
static struct label hint_keys(const struct app *app, const struct hint *hint)
{
    struct label keys = request_first_key(hint->request);
    if (hint->request == REQUEST_SCROLL_RIGHT)
        return (struct label){"<>"};
    if (hint->request != REQUEST_LATER)
        return keys;
    return screen_has_unicode(app->screen) ? (struct label){"←→"} : (struct label){"h/l"};
}

static int hint_width(const struct app *app, const struct hint *hint)
{
    return (int)(text_width(hint_keys(app, hint).text) + strlen(hint->label)) + 3;
}

static void draw_hint(struct app *app, struct pen *pen, const struct hint *hint)
{
    if (hint_width(app, hint) > pen_room(pen))
        return;
    struct pen button = pen_take(pen, hint_width(app, hint));
    app_hotspot(app, &button, app_click_request, hint->request);
    pen_printf(&button, accent, " %s", hint_keys(app, hint).text);
    pen_printf(&button, PLAIN, " %s", hint->label);
}

/* ---- What is shown ---- */

static void refresh_summary(struct app *app)
{
    if (app->summary_version == app->state.version)
        return;
    app->summary_version = app->state.version;
    struct query query = view_query(app_view(app));
    struct error err; /* the view shows it, since its query fails too */
    if (!query_summary(app->session->engine, &query, &app->summary, &err))
        app->summary.metric = NULL;
}

static void draw_when(struct app *app, struct pen *pen)
{
    const struct summary *summary = &app->summary;
    const struct profile *profile = app->session->profile;
    const struct chart *chart = &app->plot.chart;
    struct label time = units_time(summary->time, profile->time_unit);
    if (summary->metric->kind == METRIC_WHOLE_RUN)
        pen_text(pen, PLAIN, " over the whole run");
    else if (summary->is_range)
        pen_printf(pen, PLAIN, " from %s to %s",
                   units_time(summary->from_time, profile->time_unit).text, time.text);
    else
        pen_printf(pen, PLAIN, " at %s", time.text);
    if (summary->is_range || summary->is_unknown || !chart->count)
        return;
    if (summary->metric->kind == METRIC_LEVEL && !app->state.is_zoomed &&
        chart->totals[chart->peak] > 0 && summary->tick == chart->ticks[chart->peak])
        pen_text(pen, PLAIN, " (peak)");
    else if (summary->tick == moment_tick((struct moment){.kind = MOMENT_END}, profile))
        pen_text(pen, PLAIN, " (end)");
}

/* The base is at another time if both are at their ends, or if it ended earlier. */
static void draw_base_time(struct app *app, struct pen *pen)
{
    const struct summary *summary = &app->summary;
    if (!summary->has_base || summary->is_range || summary->metric->kind == METRIC_WHOLE_RUN)
        return;
    const char *unit = app->session->profile->time_unit;
    struct label time = units_time(summary->old_time, unit);
    if (strcmp(time.text, units_time(summary->time, unit).text) != 0)
        pen_printf(pen, PLAIN, " at %s", time.text);
}

static void draw_setting(struct app *app, struct pen *pen, const char *text, enum request request)
{
    if (pen_measure(pen, text) + 3 > pen_room(pen))
        return;
    pen_separator(pen, GLYPH_SEPARATOR);
    struct pen button = pen_take(pen, pen_measure(pen, text));
    app_hotspot(app, &button, app_click_request, request);
    pen_text(&button, FAINT, text);
}

static void draw_summary(struct app *app, struct pen pen)
{
    const struct summary *summary = &app->summary;
    const struct view *view = app_view(app);
    const char *unit = summary->metric->unit;
    pen_printf(&pen, PLAIN, " %s", summary->metric->name);
    if (summary->is_unknown) {
        if (summary->is_early)
            draw_when(app, &pen);
        pen_text(&pen, PLAIN, ": unknown");
        return;
    }
    draw_when(app, &pen);
    bool is_estimate = profile_estimates(app->session->profile, summary->metric);
    pen_printf(&pen, PLAIN, ": %s", is_estimate ? "about " : "");
    if (compares_changes(summary)) {
        pen_text(&pen, BOLD, units_change(summary->total, unit).text);
        pen_printf(&pen, PLAIN, " (new %s, base %s)",
                   units_change(summary->old_total + summary->total, unit).text,
                   units_change(summary->old_total, unit).text);
    } else if (summary->is_difference) {
        pen_text(&pen, BOLD, units_change(summary->total, unit).text);
        pen_printf(&pen, PLAIN, " on %s%s", app->session->base ? "the base's " : "",
                   units_amount(summary->old_total, unit).text);
        draw_base_time(app, &pen);
    } else {
        pen_text(&pen, BOLD, units_amount(summary->total, unit).text);
    }
    char text[48];
    if (view->type->flags & VIEW_DRILLS) {
        snprintf(text, sizeof text, "by %s", grouping_names[app->state.by]);
        draw_setting(app, &pen, text, REQUEST_NEXT_GROUPING);
        draw_setting(app, &pen, view->inverted ? "outermost first" : "innermost first",
                     REQUEST_INVERT);
    }
    if (is_estimate) {
        snprintf(text, sizeof text, "sample rate %g", app->session->profile->sample_rate);
        draw_setting(app, &pen, text, REQUEST_INFO);
    }
}

static void click_path(struct app *app, size_t length, int x)
{
    (void)x;
    struct view *view = app_view(app);
    view_cut_path(view->type->flags & VIEW_FOLLOWS ? app_table(app) : view, length);
}

/* The newest groups matter most, so the oldest give way. */
static void draw_path(struct app *app, struct pen pen, const struct view *view)
{
    const text_list *names = &view->path_names;
    enum glyph arrow = view->inverted ? GLYPH_CALLS : GLYPH_CALLED_BY;
    if (pen_room(&pen) >= 60) {
        static const struct hint all = {REQUEST_ROOT, "all"};
        struct pen corner = pen_take_end(&pen, hint_width(app, &all));
        draw_hint(app, &corner, &all);
    }
    size_t first = names->count - 1;
    int width = 8 + pen_measure(&pen, names->items[first]);
    if (view->anywhere)
        width += (int)strlen(WITH_CALLEES);
    while (first && (width += 3 + pen_measure(&pen, names->items[first - 1])) <= pen_room(&pen))
        first--;
    struct pen root = pen_take(&pen, 4);
    app_hotspot(app, &root, click_path, 0);
    pen_text(&root, FAINT, " all");
    if (first)
        pen_glyph(&pen, FAINT, GLYPH_ELLIPSIS);
    for (size_t i = first; i < names->count; i++) {
        pen_separator(&pen, arrow);
        struct pen name = pen_take(&pen, pen_measure(&pen, names->items[i]));
        app_hotspot(app, &name, click_path, i + 1);
        cells_name(&name, INKED(INK_ACCENT), names->items[i]);
        if (i == 0 && view->anywhere)
            pen_text(&pen, FAINT, WITH_CALLEES);
    }
}

static void draw_filters(struct app *app, struct pen pen)
{
    app_hotspot(app, &pen, app_click_request, REQUEST_FILTERS);
    /* A stack is always whole, and suspects and holders always go by the user's own lines. */
    const struct view_type *type = app_view(app)->type;
    bool hides_frames = (type->flags & VIEW_TIMED) && type != &holders_view;
    if (app->state.filtered.user_code && hides_frames && pen_room(&pen) >= 60) {
        static const struct hint everything = {REQUEST_USER_CODE, "show everything"};
        struct pen corner = pen_take_end(&pen, hint_width(app, &everything));
        draw_hint(app, &corner, &everything);
    }
    pen_text(&pen, FAINT, " filters:");
    for (size_t i = 0; i < app->state.filters.count; i++) {
        const struct filter *filter = &app->state.filters.items[i];
        pen_printf(&pen, INKED(INK_ACCENT), " --%s", filter->name);
        if (*filter->value)
            pen_printf(&pen, PLAIN, " %s", filter->value);
    }
}

static void draw_search(struct app *app, struct pen pen)
{
    static const struct hint next = {REQUEST_NEXT_MATCH, "next"};
    if (pen_room(&pen) >= 78) {
        struct pen corner = pen_take_end(&pen, hint_width(app, &next));
        draw_hint(app, &corner, &next);
    }
    search_draw(app, pen);
}

/* ---- The footer ---- */

/* A switch is named after what it would do now. */
static struct hint current_hint(struct app *app, struct hint hint)
{
    if (hint.request == REQUEST_USER_CODE && app->state.filtered.user_code)
        hint.label = "everything";
    if (hint.request == REQUEST_WHOLE_STACKS && app_view(app)->whole_stacks)
        hint.label = "fold";
    if (hint.request == REQUEST_QUIT && app_view(app)->type == &help_view)
        hint.label = "close";
    return hint;
}

static void draw_hints(struct app *app, struct pen pen)
{
    struct hint help = {REQUEST_HELP, "help"};
    struct hint quit = current_hint(app, (struct hint){REQUEST_QUIT, "quit"});
    struct pen corner = pen_take_end(&pen, hint_width(app, &help) + hint_width(app, &quit));
    draw_hint(app, &corner, &help);
    draw_hint(app, &corner, &quit);
    for (const struct hint *each = app_view(app)->type->hints; each->label; each++) {
        if (each->request == REQUEST_ENTER && app_view(app)->count == 0)
            continue;
        struct hint hint = current_hint(app, *each);
        draw_hint(app, &pen, &hint);
    }
}

/* At the foot of the area. A long message covers the last lines of the view while it is shown. */
static void draw_message(struct app *app, struct area area, const char *text)
{
    int height = (int)fmin(pen_paragraph_height(text, area.width), MOST_MESSAGE_LINES);
    if (height < area.height) {
        area.y += area.height - height;
        area.height = height;
    }
    for (int line = 0; line < area.height; line++) {
        struct pen pen = pen_at(app->screen, area, line);
        pen_paper(&pen, INK_DEFAULT);
    }
    pen_paragraph(app->screen, area, (struct style){.ink = INK_WARNING, .bold = true}, text);
}

/* Returns the caret's column, or -1. */
static int draw_footer(struct app *app, struct pen pen)
{
    struct area area = screen_area(app->screen);
    if (app->prompt.listener) {
        area.height--;
        draw_message(app, area, app->prompt.refusal.message);
        return prompt_draw(&app->prompt, &pen);
    }
    if (app->message[0])
        draw_message(app, area, app->message);
    else
        draw_hints(app, pen);
    return -1;
}

/* ---- The whole ---- */

/* A pen for the area's first line, which it gives up. If that would leave less than `spare` lines,
 * the pen has no room instead. */
static struct pen take_line(struct app *app, struct area *area, int spare)
{
    if (area->height <= spare)
        return pen_at(app->screen, *area, -1);
    struct pen pen = pen_at(app->screen, *area, 0);
    area->y++;
    area->height--;
    return pen;
}

/* Takes a few lines from the area. A click on a warning leads to Info, which has them all. */
static void draw_notice(struct app *app, struct area *area, const char *text, bool is_warning)
{
    struct area notice = *area;
    notice.height = 0;
    int most = is_warning && area->height < 20 ? 1 : 3;
    int lines = (int)fmin(pen_paragraph_height(text, area->width), most);
    for (; notice.height < lines && area->height > LEAST_VIEW_HEIGHT + 1; notice.height++) {
        struct pen pen = take_line(app, area, 0);
        if (is_warning)
            app_hotspot(app, &pen, app_click_request, REQUEST_INFO);
    }
    pen_paragraph(app->screen, notice, is_warning ? INKED(INK_WARNING) : BOLD, text);
}

/* The first warning, over a few lines. The rest are a click away. */
static void draw_warning(struct app *app, struct area *area)
{
    const struct profile *profile = app->session->profile;
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < profile->warnings.count; i++) {
        const char *warning = profile->warnings.items[i];
        if (app->updates.sees_writer && following_expects_warning(warning))
            continue;
        if (count++ == 0)
            first = warning;
    }
    const char *title = "Warning";
    const struct profile *base = app->session->base;
    if (base && base->warnings.count > 0) {
        count += base->warnings.count;
        if (!first) {
            title = "Warning about the base";
            first = base->warnings.items[0];
        }
    }
    if (!first)
        return;

    struct buffer text = {0};
    buffer_printf(&text, "%s: %s", title, first);
    if (count > 1)
        buffer_printf(&text, " (and %zu more, under Info)", count - 1);
    draw_notice(app, area, buffer_text(&text), true);
    buffer_free(&text);
}

static void draw_plot(struct app *app, struct area *area)
{
    struct area plot = *area;
    bool is_main = app_view(app) == app_table(app) || (app_view(app)->type->flags & VIEW_FOOTPRINT);
    double share = is_main ? 0.48 : 0.33;
    plot.height = (int)fmin(area->height * share, MOST_PLOT_HEIGHT);
    if (app->plot.chart.base && !is_main && plot.height >= CANVAS_LEAST_HEIGHT)
        plot.height++; /* for the titles */
    const struct profile *profile = app->session->profile;
    if (profile->traits.has_holders && profile->snapshots.count < 2)
        return;
    if (app->hides_chart || !app->plot.chart.count || plot.height < CANVAS_LEAST_HEIGHT ||
        plot.width < CANVAS_LEAST_WIDTH)
        return;
    canvas_draw(app, plot);
    area->y += plot.height;
    area->height -= plot.height;
}

static void draw_above_view(struct app *app, struct area *area)
{
    struct view *view = app_view(app);
    const struct view *path_owner = view->type->flags & VIEW_FOLLOWS ? app_table(app) : view;
    draw_view_tabs(app, take_line(app, area, LEAST_VIEW_HEIGHT + 1));
    if (updates_have_news(app))
        updates_draw(app, take_line(app, area, LEAST_VIEW_HEIGHT + 1));
    if (view == app_table(app))
        draw_warning(app, area);
    if (view->type->flags & VIEW_FOOTPRINT) {
        plot_refresh(app);
        draw_plot(app, area);
    } else if (view->type->flags & VIEW_TIMED) {
        plot_refresh(app);
        refresh_summary(app);
        draw_metric_tabs(app, take_line(app, area, LEAST_VIEW_HEIGHT + 3));
        draw_plot(app, area);
        if (app->summary.metric)
            draw_summary(app, take_line(app, area, 1));
    }
    if (app->session->base && (view->type->flags & VIEW_ONE_RUN))
        draw_notice(app, area, ONLY_THIS_RUN, false);
    if (app->state.filters.count && !(view->type->flags & VIEW_UNFILTERED))
        draw_filters(app, take_line(app, area, 3));
    if (path_owner->path.count)
        draw_path(app, take_line(app, area, 2), path_owner);
    if (search_text_in(view))
        draw_search(app, take_line(app, area, 2));
    draw_notice(app, area, view->note.text, false);
}

void layout_draw(struct app *app)
{
    struct area area = screen_area(app->screen);
    struct pen footer = pen_at(app->screen, area, area.height - 1);
    bool has_footer = area.height > 2 || app->prompt.listener || app->message[0];
    area.height -= has_footer;

    view_refresh(app_view(app));
    app->hotspots.count = 0;
    screen_erase(app->screen);
    draw_above_view(app, &area);
    view_draw(app_view(app), area);
    screen_show(app->screen, has_footer ? draw_footer(app, footer) : -1, footer.y);
}
