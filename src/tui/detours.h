/* Some keys lead to another view and change the state on the way. Enter on a histogram's bar adds a
 * filter and shows the table; Enter on a suspect goes to another moment and shows the source. A
 * detour remembers what such a key has changed, so that one Esc undoes all of it. */
#ifndef TUI_DETOURS_H
#define TUI_DETOURS_H

#include "tui/state.h"

struct app;
struct view;

struct detour {
    struct view *from, *to;
    size_t path_length; /* of `to`, on arriving */
    size_t filter_count;
    struct filter filter; /* the one that it added; the name is NULL if none */

    /* As they were before. */
    const char *metric; /* NULL if the detour has left it alone */
    bool moves_in_time;
    struct moment at, mark;
    bool is_at_peak, is_marked, is_zoomed;
    double zoom_start, zoom_end;
};

typedef ARRAY(struct detour) detour_list;

/* To be called on either side of the changes. If they were none, nothing is remembered. */
struct detour detour_begin(struct app *app);
void detour_end(struct app *app, struct detour detour);

/* Undoes the newest detour, if the viewer is where that led. False otherwise. */
bool detour_undo(struct app *app);

/* Forgets the detours to views that are no longer open. */
void detours_prune(struct app *app);

#endif
