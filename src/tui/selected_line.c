/* From the selected line to its stack, its source file, and the user's editor. */
#include <stdio.h>

#include "present/notes.h"
#include "session/sources.h"
#include "tui/app.h"

#define MOST_CALLERS_TRIED 200

struct view *selected_line_view(struct app *app, struct error *err)
{
    for (size_t i = app->open_count; i-- > 0;) {
        struct view *view = app->open_views[i];
        view_refresh(view);
        if (view_subject(view).group)
            return view;
    }
    error_format(err, ERROR_FAILURE, "No row is selected");
    return NULL;
}

bool selected_line_backtrace(struct view *view, struct backtrace *out, struct error *err)
{
    *out = (struct backtrace){0};
    if (!view->type->backtrace)
        return error_set(err, "This line has no stack");
    bool ok = view->type->backtrace(view, view->selected, out, err) &&
              (out->depth || error_set(err, "This row has no stack at this moment"));
    if (!ok)
        free(out->entries);
    return ok;
}

/* The search starts at the line's own frame, or at the innermost if that is not in the stack. */
static char *find_caller(struct view *view, struct subject *place)
{
    struct error ignored; /* the caller explains why the line's own file is not there */
    struct backtrace backtrace;
    if (!selected_line_backtrace(view, &backtrace, &ignored))
        return NULL;
    size_t first = 0;
    while (first < backtrace.depth && backtrace.entries[first].group != place->group)
        first++;
    first %= backtrace.depth;

    const struct session *session = view->app->session;
    char *path = NULL;
    for (size_t i = first; !path && i < backtrace.depth && i - first < MOST_CALLERS_TRIED; i++) {
        struct subject caller = subject_of_entry(session, &backtrace.entries[i], place->by);
        if (caller.file && (path = sources_find(session, caller.file, &ignored)))
            *place = caller;
    }
    free(backtrace.entries);
    return path;
}

char *selected_line_source(struct app *app, struct subject *place, struct error *err)
{
    struct view *view = app_view(app);
    if (!view_subject(view).file && !(view = selected_line_view(app, err)))
        return NULL;
    *place = view_subject(view);
    const char *file = place->file;
    char *path = file ? sources_find(app->session, file, err) : NULL;
    const char *note = file ? NULL : note_on_positions(app->session->profile);
    if (!file)
        error_format(err, ERROR_FAILURE, "%s",
                     note ? note : "This row has no source file that can be found");
    if (!path && place->group && (path = find_caller(view, place)))
        app_say(app, "No source for %s: this is its nearest caller that has some",
                view_subject(view).group->name);
    return path;
}

static const char *editor_command(void)
{
    static const char *const variables[] = {"EDITOR", "VISUAL"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *command = getenv(variables[i]);
        if (command && *command)
            return command;
    }
    return "vi";
}

/* The shell reads the editor's command, which may have options. The path, which is absolute, only
 * passes through it as an argument. */
void selected_line_edit(struct app *app)
{
    struct error err;
    struct subject place = {0};
    char *path = selected_line_source(app, &place, &err);
    if (!app_check(app, path, &err))
        return;
    struct buffer script = {0};
    buffer_printf(&script, "%s \"$@\"", editor_command());
    char line[16];
    snprintf(line, sizeof line, "+%d", place.line > 0 ? place.line : 1);
    const char *arguments[] = {"sh", "-c", buffer_text(&script), "sh", line, path, NULL};
    if (script.failed ? !error_memory(&err) : !screen_run(app->screen, arguments, &err))
        app_say(app, "The editor, %s, failed: %s", editor_command(), err.message);
    buffer_free(&script);
    free(path);
}
