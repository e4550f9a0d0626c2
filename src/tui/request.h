/* What the user can ask for. One list gives the requests, their keys and the help, so that they
 * cannot drift apart. */
#ifndef TUI_REQUEST_H
#define TUI_REQUEST_H

#include "base/units.h"
#include "model/profile.h"

/* What a profile must have for a request to be offered. */
enum need {
    NEED_NOTHING,
    NEED_HEAP,  /* it is a profile of memory */
    NEED_SIZES, /* of the process */
    NEED_HOLDERS,
    NEED_BLOCKS,
    NEED_SPANS,
    NEED_EVENTS,
};

/* X(name, section of the help, keys, need, help). The first key is the one that hints show. */
// clang-format off
#define REQUESTS(X) \
    X(UP,             "Lines",   "Up k",           NOTHING, "Select the line above") \
    X(DOWN,           "Lines",   "Down j",         NOTHING, "Select the line below") \
    X(PAGE_UP,        "Lines",   "PgUp Ctrl-B",    NOTHING, "Go up a page") \
    X(PAGE_DOWN,      "Lines",   "PgDn Ctrl-F Space", NOTHING, "Go down a page") \
    X(HALF_PAGE_UP,   "Lines",   "Ctrl-U",         NOTHING, "Go up half a page") \
    X(HALF_PAGE_DOWN, "Lines",   "Ctrl-D",         NOTHING, "Go down half a page") \
    X(FIRST,          "Lines",   "Home g",         NOTHING, "Select the first line") \
    X(LAST,           "Lines",   "End G",          NOTHING, "Select the last line") \
    X(SCROLL_LEFT,    "Lines",   "<",              NOTHING, "Scroll the source to the left") \
    X(SCROLL_RIGHT,   "Lines",   ">",              NOTHING, "Scroll the source to the right") \
    X(ENTER,          "Lines",   "Enter",          NOTHING, "Split the row by its callers, or open it") \
    X(BACK,           "Lines",   "Esc Backspace",  NOTHING, "Go back, which undoes one Enter") \
    X(ROOT,           "Lines",   "a",              NOTHING, "Go back to all the stacks, at the start of the path") \
    X(SEARCH,         "Lines",   "/",              NOTHING, "Search") \
    X(NEXT_MATCH,     "Lines",   "n",              NOTHING, "Go to the next match") \
    X(PREVIOUS_MATCH, "Lines",   "N",              NOTHING, "Go to the previous match") \
    X(EDIT,           "Lines",   "e",              NOTHING, "Open the source line in $EDITOR") \
    X(EARLIER,        "Time",    "Left h",         NOTHING, "Go one step earlier") \
    X(LATER,          "Time",    "Right l",        NOTHING, "Go one step later") \
    X(MUCH_EARLIER,   "Time",    "H Shift-Left",   NOTHING, "Go a tenth of the chart earlier") \
    X(MUCH_LATER,     "Time",    "L Shift-Right",  NOTHING, "Go a tenth of the chart later") \
    X(START,          "Time",    "0 ^",            NOTHING, "Go to the start") \
    X(PEAK,           "Time",    "p",              HEAP,    "Go to the peak") \
    X(END,            "Time",    "$",              NOTHING, "Go to the end") \
    X(PREVIOUS_EVENT, "Time",    "[",              EVENTS,  "Go to the previous event") \
    X(NEXT_EVENT,     "Time",    "]",              EVENTS,  "Go to the next event") \
    X(GO_TO_TIME,     "Time",    "t",              NOTHING, "Go to a time that you type") \
    X(MARK,           "Time",    "m",              NOTHING, "Mark this moment to see the change since, or drop the mark") \
    X(ZOOM_IN,        "Time",    "+ =",            NOTHING, "Zoom the chart in") \
    X(ZOOM_OUT,       "Time",    "-",              NOTHING, "Zoom the chart out") \
    X(NEXT_METRIC,    "Values",  "Tab",            NOTHING, "Show the next metric") \
    X(PREVIOUS_METRIC,"Values",  "Shift-Tab",      NOTHING, "Show the previous metric") \
    X(INVERT,         "Values",  "i",              NOTHING, "Start from the other end of the stacks") \
    X(NEXT_GROUPING,  "Values",  "b",              NOTHING, "Group by site, line, function, symbol, file or module") \
    X(PREVIOUS_GROUPING,"Values","B",              NOTHING, "Group by the previous of those") \
    X(SORT,           "Values",  "s",              NOTHING, "Sort the table or the timeline by its next column") \
    X(FOLD,           "Values",  "R",              NOTHING, "Fold recursion in the flame graph") \
    X(WHOLE_STACKS,   "Values",  "w",              HEAP,    "Unfold or fold the stacks of the leak suspects") \
    X(USER_CODE,      "Filters", "u",              NOTHING, "Switch between your code only and everything") \
    X(FOCUS,          "Filters", "f",              NOTHING, "Focus: keep only the stacks that have this function") \
    X(HIDE,           "Filters", "x",              NOTHING, "Hide this function, so that its callers get its cost") \
    X(IGNORE,         "Filters", "X",              NOTHING, "Ignore the stacks that have this function") \
    X(FILTERS,        "Filters", "F",              NOTHING, "List every filter, to edit it") \
    X(UNDO_FILTER,    "Filters", "U",              NOTHING, "Drop the newest filter") \
    X(CLEAR_FILTERS,  "Filters", "C",              NOTHING, "Drop all filters") \
    X(TABLE,          "Views",   "1",              NOTHING, "The ranked table") \
    X(FLAME,          "Views",   "2",              NOTHING, "The flame graph, in which arrows move between boxes") \
    X(SOURCE,         "Views",   "3",              NOTHING, "The row's source, with values beside the lines") \
    X(STACK,          "Views",   "4",              NOTHING, "The row's largest stack, in full") \
    X(CALLS,          "Views",   "5",              NOTHING, "The row's callers and callees") \
    X(LEAKS,          "Views",   "6",              HEAP,    "Leak suspects") \
    X(BLOCKS,         "Views",   "7",              BLOCKS,  "Sizes and lifetimes of blocks") \
    X(TIMELINE,       "Views",   "8",              SPANS,   "Each function's calls over time") \
    X(INFO,           "Views",   "9",              NOTHING, "What the file is, its events and warnings") \
    X(MEMORY,         "Views",   "M",              SIZES,   "Where the memory is: the process's size, split over time") \
    X(HOLDERS,        "Views",   "K",              HOLDERS, "What keeps the memory alive: its holders") \
    X(CHART,          "Program", "c",              NOTHING, "Hide or show the chart") \
    X(HEAP_LINE,      "Program", "z",              HEAP,    "Hide or show the size of the heap in the chart") \
    X(PAUSE,          "Program", "P",              NOTHING, "Pause or resume following a file that grows") \
    X(RELOAD,         "Program", "r",              NOTHING, "Load the rest of the file now, or the run that has replaced it") \
    X(COMPARE,        "Program", "d",              NOTHING, "Compare the run that has replaced the file with this one") \
    X(REDRAW,         "Program", "Ctrl-L",         NOTHING, "Draw the screen again") \
    X(HELP,           "Program", "? F1",           NOTHING, "Show this help") \
    X(QUIT,           "Program", "q Ctrl-C",       NOTHING, "Quit; in the help, q only closes that")

enum request {
#define AS_ENUMERATOR(name, section, keys, need, help) REQUEST_##name,
    REQUESTS(AS_ENUMERATOR)
#undef AS_ENUMERATOR
    REQUEST_NONE, /* also the number of requests */
};
// clang-format on

struct request_info {
    const char *section;
    const char *keys; /* named as in struct input, with spaces between */
    enum need need;
    const char *help;
};

extern const struct request_info requests[REQUEST_NONE];

enum request request_for_key(const char *key);

struct label request_first_key(enum request request);

bool request_is_offered(enum request request, const struct profile *profile);

#endif
