/* What the user has chosen, in the terms of the query language. Every view starts from it. */
#ifndef TUI_STATE_H
#define TUI_STATE_H

#include "base/names.h"
#include "query/engine.h"
#include "tui/moments.h"

/* One filter, as on the command line. A switch has an empty value. */
struct filter {
    const char *name, *value;
};

struct state {
    const char *metric;
    enum grouping by;
    struct moment at;
    bool is_at_peak; /* `at` was chosen as the peak, and moves with it as the file grows */
    bool is_marked;  /* values are the change between `mark` and `at` */
    struct moment mark;
    bool is_zoomed;
    double zoom_start, zoom_end;
    ARRAY(struct filter) filters; /* oldest first */
    struct query filtered;        /* a query with just those */
    struct names texts;           /* behind any string that must outlive its source */

    /* A result is stale when the counter that it depends on has moved on. */
    unsigned selection_version; /* anything but the moment has changed */
    unsigned version;           /* anything has */
};

void state_init(struct state *state);
void state_free(struct state *state);

/* A copy that lives as long as the state. NULL on failure. */
const char *state_keep(struct state *state, const char *text, struct error *err);

void state_change_selection(struct state *state);
void state_move(struct state *state, struct moment at);

/* The query for the moment, or for the marked range, with no limit. It is not to be freed. */
struct query state_query(const struct state *state, const struct profile *profile);

/* Makes a query ask about the stretch that the chart shows. */
void state_use_zoom(const struct state *state, struct query *query);

/* The index of the newest filter of that name, or -1. */
ptrdiff_t state_find_filter(const struct state *state, const char *name);

/* Adds a filter. If the engine refuses it, nothing changes. */
bool state_add_filter(struct state *state, struct engine *engine, struct filter filter,
                      struct error *err);
bool state_remove_filter(struct state *state, size_t index, struct error *err);

#endif
