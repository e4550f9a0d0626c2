/* The terminal viewer as a whole. tui.c reads input and app.c turns it into requests. Those only
 * change the state; results are loaded when they are next needed, so that keys which arrive faster
 * than frames cost one query between them. */
#ifndef TUI_APP_H
#define TUI_APP_H

#include "session/following.h"
#include "session/session.h"
#include "tui/detours.h"
#include "tui/loader.h"
#include "tui/plot.h"
#include "tui/prompt.h"
#include "tui/search.h"
#include "tui/state.h"
#include "tui/view.h"

#define VIEW_COUNT 13

/* `x` is the column of the click, counted from the start of the hotspot. */
typedef void click_handler(struct app *app, size_t argument, int x);

struct hotspot {
    int x, y, end;
    click_handler *handler;
    size_t argument;
};

/* What has become of the file, and what is being done about it. */
struct updates {
    enum file_change change;
    bool sees_writer;
    bool is_lost; /* the profile's own file was overwritten, so it cannot serve as a base */
    bool is_paused;
    struct following following;
    double next_check;
    struct loader loader;
    double start;         /* of the latest load */
    bool was_asked;       /* that load was, so it counts even in a pause */
    bool wants_rest;      /* asked for during that load, which may not have all of it */
    struct error failure; /* of the latest try to follow; the message is empty if it went well */
};

struct app {
    struct screen *screen;
    struct session *session;
    struct state state;
    struct updates updates;
    struct plot plot;
    struct palette palette;
    struct summary summary; /* of the current view; its metric is NULL if that failed */
    unsigned summary_version;

    struct view views[VIEW_COUNT];       /* the table first */
    struct view *open_views[VIEW_COUNT]; /* from the table to the current one */
    size_t open_count;

    struct prompt prompt;
    struct search search;
    char message[sizeof((struct error *)0)->message]; /* in the footer, until the next key */
    ARRAY(struct hotspot) hotspots;                   /* of the last frame */
    detour_list detours;
    enum heap_switch heap_line;
    bool hides_chart, is_done;
};

/* The session may be replaced by a newer one. It is the caller's to close, after app_free(). */
bool app_init(struct app *app, struct session *session, struct error *err);
void app_free(struct app *app);

struct view *app_view(struct app *app);
struct view *app_table(struct app *app);
const struct metric *app_metric(const struct app *app);

void app_request(struct app *app, enum request request);

/* Makes a view the current one. It must have its subject, if it needs one. */
void app_show(struct app *app, struct view *view);
bool app_is_open(const struct app *app, const struct view *view);

void app_say(struct app *app, const char *format, ...) PRINTF_LIKE(2, 3);

/* Shows the error unless `ok`, which it returns. */
bool app_check(struct app *app, bool ok, const struct error *err);
void app_say_out_of_memory(struct app *app);

/* Makes the pen's room react to a click. The one added last wins. */
void app_hotspot(struct app *app, const struct pen *pen, click_handler *handler, size_t argument);

/* A click_handler whose argument is a request. */
void app_click_request(struct app *app, size_t request, int x);

/* ---- layout.c ---- */

void layout_draw(struct app *app);

/* ---- canvas.c ---- */

/* Draws the chart, which must have times, in an area of at least this size. */
#define CANVAS_LEAST_HEIGHT 5
#define CANVAS_LEAST_WIDTH 30
void canvas_draw(struct app *app, struct area area);

/* ---- time_controls.c: the moment, the mark and the zoom ---- */

/* False for a request of another kind. */
bool time_controls_handle(struct app *app, enum request request);

/* Goes to a moment, and takes the zoomed chart along. */
void time_go_to(struct app *app, struct moment moment);
void time_go_to_tick(struct app *app, int64_t tick);

/* Zooms the chart to a little more than a stretch, and goes to the end of that. */
void time_show_stretch(struct app *app, double start, double end);

/* Goes to where the query asks. */
bool time_start_from_query(struct app *app, const struct query *query, struct error *err);

/* To be called on either side of the move to a session in which the file has grown. The end and the
 * peak are then the new ones, and any other moment and the mark keep their times. */
void time_before_growth(struct app *app);
void time_after_growth(struct app *app);

/* Drops the mark and the zoom, and goes to where a run is first shown. */
void time_start_new_run(struct app *app);

/* ---- updates.c: a file that grows or is replaced ---- */

/* How long to wait for input before the next check. */
int updates_wait_milliseconds(const struct app *app);

/* Looks at the file if it is time to, and starts or ends a load. True if the screen is stale. */
bool updates_check(struct app *app);

/* Waits for a load that is under way, and drops it. */
void updates_stop(struct app *app);

bool updates_handle(struct app *app, enum request request);

/* Whether there is a line to draw about the file. */
bool updates_have_news(const struct app *app);
void updates_draw(struct app *app, struct pen pen);

/* ---- query_controls.c: the metric, the grouping and the filters ---- */

bool query_controls_handle(struct app *app, enum request request);
void app_set_metric(struct app *app, size_t index);
bool app_add_filter(struct app *app, const char *name, const char *value, struct error *err);
void app_remove_filter(struct app *app, size_t index);

/* ---- selected_line.c: from the selected line to its stack and its source ---- */

/* The newest open view whose selected line has a group; NULL if there is none. */
struct view *selected_line_view(struct app *app, struct error *err);

/* The stack of that line; never an empty one. */
bool selected_line_backtrace(struct view *view, struct backtrace *out, struct error *err);

/* The selected line's place, or else that of its nearest caller whose file can be found. Returns
 * the file's path, for the caller to free. */
char *selected_line_source(struct app *app, struct subject *place, struct error *err);

void selected_line_edit(struct app *app);

#endif
