/* The keys that apply to this profile. */
#include <string.h>

#include "tui/app.h"
#include "tui/label_list.h"

static bool load(struct view *view, struct error *err)
{
    label_list_release(view);
    const char *section = "";
    for (enum request request = 0; request < REQUEST_NONE; request++) {
        const struct request_info *info = &requests[request];
        if (!request_is_offered(request, view->app->session->profile))
            continue;
        if (strcmp(info->section, section) != 0)
            label_list_add_title(view, info->section);
        section = info->section;
        label_list_add(view, info->keys, "%s", info->help);
    }
    label_list_add_title(view, "Mouse");
    label_list_add(view, "click",
                   "Choose a tab, a moment, a column to sort by, or a line; again to enter it");
    label_list_add(view, "wheel", "Scroll");
    return label_list_finish(view, err);
}

static void draw_heading(struct view *view, struct pen *pen)
{
    (void)view;
    pen_text(pen, BOLD, "Keys");
}

static bool handle(struct view *view, enum request request)
{
    if (request != REQUEST_HELP && request != REQUEST_QUIT)
        return false;
    app_request(view->app, REQUEST_BACK);
    return true;
}

static const struct hint hints[] = {
    {REQUEST_BACK, "back"}, {REQUEST_PAGE_DOWN, "more"}, {REQUEST_SEARCH, "search"}, {0}};

const struct view_type help_view = {
    .title = "Help",
    .request = REQUEST_HELP,
    .flags = VIEW_UNFILTERED,
    .data_size = sizeof(struct label_list),
    .hints = hints,
    .load = load,
    .release = label_list_release,
    .draw_heading = draw_heading,
    .draw_line = label_list_draw_line,
    .handle = handle,
    .describe = label_list_describe,
};
