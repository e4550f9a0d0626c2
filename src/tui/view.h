/* A view is a table of callbacks, in a file of its own. view.c does what they share: loading what
 * is stale, scrolling, searching, and keeping the selection. */
#ifndef TUI_VIEW_H
#define TUI_VIEW_H

#include "answer/search.h"
#include "base/buffer.h"
#include "present/describe.h"
#include "tui/pen.h"
#include "tui/request.h"
#include "tui/subject.h"

struct app;
struct view;

/* A key in the footer. */
struct hint {
    enum request request;
    const char *label;
};

enum view_flag {
    VIEW_TIMED = 1 << 0,     /* it shows the moment, under the chart, and reloads when that moves */
    VIEW_DRILLS = 1 << 1,    /* it has a path of its own, and a direction */
    VIEW_INVERTED = 1 << 2,  /* that starts from the outermost frame */
    VIEW_FOLLOWS = 1 << 3,   /* it takes the table's path */
    VIEW_FOOTPRINT = 1 << 4, /* its chart is of the process's size, and not of a query */
    VIEW_ONE_RUN = 1 << 5,   /* it takes no account of a base */
    VIEW_UNFILTERED = 1 << 6, /* it takes no account of the filters */
};

/* The callbacks that concern a line are called only for one that exists. */
struct view_type {
    const char *title;
    enum request request; /* the one that opens it */
    unsigned flags;
    size_t data_size;
    const struct hint *hints; /* ended by one without a label */

    /* Optional. Takes its subject from the views that are open, before it joins them. */
    bool (*open)(struct view *view, struct error *err);
    /* Replaces the results, and sets `count`. */
    bool (*load)(struct view *view, struct error *err);
    /* Optional. Frees the data's content. */
    void (*release)(struct view *view);
    /* Optional. The file has grown: points the data at the app's new session, while the old one is
     * still open, and keeps the selection. Without this, the data is dropped and loaded again. */
    bool (*carry_over)(struct view *view);

    void (*draw_heading)(struct view *view, struct pen *pen);
    void (*draw_line)(struct view *view, struct pen *pen, size_t index);
    /* Instead of draw_line(), for a view that is no list. */
    void (*draw_body)(struct view *view);

    /* The rest are optional. This gets each request first, and says whether it has dealt with it.
     */
    bool (*handle)(struct view *view, enum request request);
    /* Another view is being opened on the selected line: moves the state to where that is seen. */
    void (*lead_to)(struct view *view, const struct view *next);
    /* For a view of a tree: selects a match below its path, and lengthens the path if it must. */
    bool (*show_match)(struct view *view, const struct summary *summary, const struct match *match,
                       struct error *err);
    /* The text that a search looks in; without this, it looks in the subject's names. */
    void (*describe)(struct view *view, size_t index, struct buffer *out);
    struct subject (*subject)(struct view *view, size_t index);
    bool (*backtrace)(struct view *view, size_t index, struct backtrace *out, struct error *err);
};

struct view {
    const struct view_type *type;
    struct app *app;
    void *data; /* the type's own; zeroed at first */

    size_t count, selected, top; /* lines */
    struct area body;            /* where they were last drawn */
    struct sentence why_empty;   /* shown in place of no lines */
    struct sentence note;        /* what the lines must be read with; shown above the heading */
    const char *wanted_key;      /* the group that the next load selects, if it can */

    bool inverted, fold, whole_stacks;
    bool anywhere; /* as in a query */
    text_list path, path_names;
    ARRAY(size_t) path_stops; /* its lengths before each Enter, to which Esc returns */

    unsigned version;     /* of the state, when it was loaded; 0 to load it again */
    struct error failure; /* of that load; the message is empty if it went well */
};

extern const struct view_type table_view, flame_view, source_view, stack_view, calls_view,
    leaks_view, blocks_view, timeline_view, info_view, memory_view, holders_view, filters_view,
    help_view;

bool view_init(struct view *view, const struct view_type *type, struct app *app, struct error *err);
void view_free(struct view *view);

/* Drops the results, and with them every pointer into the session. */
void view_reset(struct view *view);

/* Moves the view to the app's new session, in which the file has grown. False if it has
 * lost its subject, and has to be opened anew. */
bool view_carry_over(struct view *view);

/* The group of the app's session that has the same key as this one; NULL if there is none. */
const struct group *view_same_group(const struct view *view, const struct group *group,
                                    enum grouping by);

/* Makes the next load select the group that is selected now. */
void view_keep_selection(struct view *view);

/* Loads the results, unless they are fresh. */
void view_refresh(struct view *view);

/* The state's query, with the view's path. It is not to be freed. */
struct query view_query(const struct view *view);

/* For a load that has found no lines: sets `why_empty` to the engine's reason, or else to
 * `otherwise`. */
bool view_explain(struct view *view, const struct query *query, const char *otherwise,
                  struct error *err);

/* For a load whose lines rest on callers: sets the note if they cannot be trusted. */
void view_note_callers(struct view *view);

/* The heading, and the lines below it. */
void view_draw(struct view *view, struct area area);

/* A click_handler: selects a line, or enters the one that is selected. */
void view_click_line(struct app *app, size_t index, int x);

/* How many lines a request for a line, a page or half of one moves down; 0 for any other. */
ptrdiff_t view_distance(const struct view *view, enum request request);

/* Deals with a request that moves the selection; false for any other. */
bool view_navigate(struct view *view, enum request request);

/* A `handle` callback for a view in which Enter shows the line's source. */
bool view_enter_source(struct view *view, enum request request);

/* Selects a line, and scrolls it to the middle. */
void view_centre(struct view *view, size_t index);

/* Of the selected line; zeroed if there is none. */
struct subject view_subject(struct view *view);

bool view_push_path(struct view *view, const char *key, const char *name, struct error *err);

/* Adds several groups, which view_pop_path() takes off together. */
bool view_push_route(struct view *view, const struct group *const *groups, size_t count,
                     struct error *err);

/* Undoes the last push. False if the path is empty. */
bool view_pop_path(struct view *view);

/* Selects the first group that it takes off. */
void view_cut_path(struct view *view, size_t length);

#endif
