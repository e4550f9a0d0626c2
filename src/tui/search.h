/* Searching. In most views a search goes from line to line. The table and the flame graph show only
 * a part of a tree, so there the engine searches all of it below the path. Such a search stays open
 * with a line of its own, and moves the path to each match in turn. */
#ifndef TUI_SEARCH_H
#define TUI_SEARCH_H

#include "answer/search.h"
#include "tui/prompt.h"
#include "tui/request.h"

struct view;

struct search {
    char text[sizeof((struct prompt *)0)->text]; /* the latest, for the next match */
    size_t start;                                /* the selected line, when the prompt opened */

    struct view *view;  /* whose tree is being searched; NULL if none is */
    size_t path_length; /* of that view, when the search began */
    struct search_result result;
    unsigned version; /* of the state, when that was loaded; 0 to load it again */
    size_t limit;     /* that it was loaded with */
    size_t current;   /* the match that was shown last, counted from 1; 0 if none of this result */
    struct error failure;
};

/* False for a request that is not the search's. */
bool search_handle(struct app *app, enum request request);

/* The text of the view's open search; NULL if it has none. */
const char *search_text_in(const struct view *view);

/* Ends an open search, and leaves the path where it is. */
void search_close(struct app *app);

/* The line of the current view's open search. */
void search_draw(struct app *app, struct pen pen);

#endif
