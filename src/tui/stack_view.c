/* The largest stack of a row, whole and innermost first. */
#include <stdio.h>

#include "answer/stacks.h"
#include "tui/app.h"
#include "tui/cells.h"

struct stack_page {
    struct subject subject;
    struct view *from;          /* whose selected line it is */
    struct backtrace backtrace; /* empty after the file has grown, until the next load */
    unsigned version;           /* of the selection, when the stack was found */
};

static void release(struct view *view)
{
    struct stack_page *page = view->data;
    free(page->backtrace.entries);
    page->backtrace = (struct backtrace){0};
}

/* By site or symbol, an entry is a whole frame. This adds the functions that it was inlined into.
 */
static bool add_inlined(const struct session *session, enum grouping by,
                        struct backtrace *backtrace, struct error *err)
{
    if (by != BY_SITE && by != BY_SYMBOL)
        return true;
    ARRAY(struct stack_entry) entries = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < backtrace->depth; i++) {
        struct stack_entry entry = backtrace->entries[i];
        const struct profile *profile = profile_of_entry(session, &entry);
        ok = array_push(&entries, entry);
        if (!entry.position)
            continue;
        const struct position *first = &profile->positions.items[entry.frame->first_position];
        while (ok && ++entry.position < first + entry.frame->position_count) {
            name_id function = profile_function_at(profile, entry.frame, entry.position - first);
            entry.function = function ? profile_name(profile, function) : "(inlined)";
            ok = array_push(&entries, entry);
        }
    }
    free(backtrace->entries);
    *backtrace = (struct backtrace){entries.items, entries.count};
    if (!ok)
        return error_memory(err);
    return true;
}

static bool open_stack(struct view *view, struct error *err)
{
    struct view *from = selected_line_view(view->app, err);
    if (!from || from == view)
        return from != NULL;
    struct stack_page page = {.subject = view_subject(from), .from = from};
    if (!selected_line_backtrace(from, &page.backtrace, err))
        return false;
    if (!add_inlined(view->app->session, page.subject.by, &page.backtrace, err)) {
        free(page.backtrace.entries);
        return false;
    }
    view_reset(view);
    page.version = view->app->state.selection_version;
    *(struct stack_page *)view->data = page;
    view->selected = view->top = 0;
    view->wanted_key = page.subject.group->key;
    return true;
}

/* The line that the stack was taken from may no longer be selected. */
static bool find_again(struct view *view, struct backtrace *out, struct error *err)
{
    const struct stack_page *page = view->data;
    struct view *from = page->from;
    if (app_is_open(view->app, from)) {
        view_refresh(from);
        if (view_subject(from).group == page->subject.group)
            return from->type->backtrace(from, from->selected, out, err);
    }
    return backtrace_of_subject(view, page->subject, out, err);
}

static bool load(struct view *view, struct error *err)
{
    struct stack_page *page = view->data;
    if (page->backtrace.depth == 0 || page->version != view->app->state.selection_version) {
        page->version = view->app->state.selection_version;
        release(view);
        if (!find_again(view, &page->backtrace, err))
            return false;
        if (!add_inlined(view->app->session, page->subject.by, &page->backtrace, err))
            return false;
    }
    view->count = page->backtrace.depth;
    view_note_callers(view);
    if (view->count > 0)
        return true;
    struct query query = view_query(view);
    query.by = page->subject.by;
    query.key = page->subject.group->key;
    return view_explain(view, &query, "It has no stack at this moment.", err);
}

static struct subject subject(struct view *view, size_t index)
{
    const struct stack_page *page = view->data;
    return subject_of_entry(view->app->session, &page->backtrace.entries[index], page->subject.by);
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct stack_page *page = view->data;
    pen_text(pen, PLAIN, "The largest stack of ");
    cells_name(pen, BOLD, page->subject.group->name);
    pen_text(pen, PLAIN, ", innermost first");
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct stack_page *page = view->data;
    pen_printf(pen, FAINT, " %*zu  ", snprintf(NULL, 0, "%zu", view->count), index + 1);
    cells_entry(pen, view->app->session, &page->backtrace.entries[index]);
}

static void describe(struct view *view, size_t index, struct buffer *out)
{
    const struct stack_page *page = view->data;
    const char *function = page->backtrace.entries[index].function;
    buffer_printf(out, "%s ", function ? function : "");
    cells_describe(subject(view, index), out);
}

static bool backtrace(struct view *view, size_t index, struct backtrace *out, struct error *err)
{
    const struct stack_page *page = view->data;
    return backtrace_copy(page->backtrace.entries + index, view->count - index, out, err);
}

static bool carry_over(struct view *view)
{
    struct stack_page *page = view->data;
    enum grouping by = page->subject.by;
    page->subject = subject_of_group(view_same_group(view, page->subject.group, by), by);
    release(view);
    view->count = 0;
    return page->subject.group != NULL;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "source"}, {REQUEST_EDIT, "edit"},     {REQUEST_BACK, "back"},
    {REQUEST_CALLS, "calls"},  {REQUEST_SEARCH, "search"}, {0},
};

const struct view_type stack_view = {
    .title = "Stack",
    .request = REQUEST_STACK,
    .data_size = sizeof(struct stack_page),
    .hints = hints,
    .open = open_stack,
    .load = load,
    .release = release,
    .carry_over = carry_over,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = view_enter_source,
    .describe = describe,
    .subject = subject,
    .backtrace = backtrace,
};
