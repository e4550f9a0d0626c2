/* Which options each kind of export acts on. Any other gets an error or a warning with the reason.
 */
#ifndef EXPORT_OPTIONS_H
#define EXPORT_OPTIONS_H

#include "base/error.h"

/* The options that only some exports take. Every export takes the filters and a path. */
enum export_option {
    /* These say how the selection is shown, and belong to the request. */
    SCREEN_PLOT = 1 << 0,
    SCREEN_ZOOM = 1 << 1,
    SCREEN_HEAP_LINE = 1 << 2,
    SCREEN_FLAME = 1 << 3,
    SCREEN_BOX = 1 << 4,
    SCREEN_VIEW = 1 << 5,
    SCREEN_EXPAND = 1 << 6,
    SCREEN_TRUNK = 1 << 7,

    /* These shape the rows or the boxes. */
    SHAPE_LIMIT = 1 << 8,
    SHAPE_SORT_ROWS = 1 << 9, /* by self or by name */
    SHAPE_SORT_TOTAL = 1 << 10,
    SHAPE_SORT_LONGEST = 1 << 11,
    SHAPE_SEARCH = 1 << 12,
    SHAPE_FOLD = 1 << 13,

    /* These are a part of the selection. */
    SELECTION_METRIC = 1 << 14,
    SELECTION_MOMENT = 1 << 15,
    SELECTION_BY = 1 << 16,
    SELECTION_INVERTED = 1 << 17,
    SELECTION_BASE = 1 << 18,
    SELECTION_OWNER = 1 << 19, /* --mine or --library, without --user-code */
};

/* What an export holds. A format that takes --plot has several. */
enum export_content {
    CONTENT_PPROF,
    CONTENT_PERFETTO,
    CONTENT_FOLDED,
    CONTENT_RECORDS,
    CONTENT_PAGE,
    CONTENT_TABLE,
    CONTENT_CHART_NUMBERS,
    CONTENT_DOT,
    CONTENT_CHART,
    CONTENT_FLAME,
    CONTENT_GRAPH,
    CONTENT_TIMELINE,
};

struct export_request;

bool export_check_options(const struct export_request *request, enum export_content content,
                          struct error *err);

#endif
