/* An option counts only if it asks for something: `--sort value` is the default, and `--limit 0` is
 * what a whole file has anyway, so every export accepts those.
 *
 * A viewer sends its whole selection with each download. So a request from the server is held only
 * to the options that show or shape the export, and a format takes from the selection what it can
 * use. */
#include "export/options.h"

#include <string.h>

#include "export/request.h"
#include "present/chart_rules.h"

#define OF_STACKS (SELECTION_METRIC | SELECTION_MOMENT | SELECTION_BY | SELECTION_BASE)
#define OF_LEVELS (SELECTION_INVERTED | SHAPE_FOLD)
#define OF_ROWS (SHAPE_SORT_ROWS | SHAPE_SORT_TOTAL | SHAPE_SEARCH)
#define OF_VIEWERS (OF_STACKS | SELECTION_INVERTED | SELECTION_OWNER)

/* An export is right without these, and scripts are known to give them, so they only get a warning.
 */
#define HARMLESS (SHAPE_LIMIT | SELECTION_OWNER)

#define DOES_NOT_APPLY "%s does not apply to %s: %s"

static const struct content {
    const char *title;
    unsigned options;
} contents[] = {
    [CONTENT_PPROF] = {"pprof", OF_STACKS | SHAPE_FOLD},
    [CONTENT_PERFETTO] = {"perfetto", OF_STACKS & ~SELECTION_BASE},
    /* Its stacks start from the outermost frame, as --inverted asks. */
    [CONTENT_FOLDED] = {"folded", OF_STACKS | OF_LEVELS},
    [CONTENT_RECORDS] = {"stat", 0},
    [CONTENT_PAGE] = {"html", OF_STACKS | OF_LEVELS | OF_ROWS | SHAPE_LIMIT | SELECTION_OWNER |
                                  SCREEN_ZOOM | SCREEN_HEAP_LINE | SCREEN_FLAME | SCREEN_BOX |
                                  SCREEN_VIEW | SCREEN_EXPAND | SCREEN_TRUNK},
    [CONTENT_TABLE] = {"the table", OF_STACKS | OF_LEVELS | OF_ROWS | SCREEN_EXPAND},
    [CONTENT_CHART_NUMBERS] = {"the chart's numbers", (OF_STACKS & ~SELECTION_MOMENT) | OF_LEVELS |
                                                          SHAPE_LIMIT | SCREEN_PLOT | SCREEN_ZOOM},
    [CONTENT_DOT] = {"dot", OF_STACKS | SHAPE_LIMIT | SCREEN_PLOT},
    [CONTENT_CHART] = {"the chart", OF_STACKS | OF_LEVELS | SHAPE_LIMIT | SCREEN_PLOT |
                                        SCREEN_ZOOM | SCREEN_HEAP_LINE},
    [CONTENT_FLAME] = {"the flame graph", OF_STACKS | OF_LEVELS | SHAPE_SEARCH | SCREEN_PLOT |
                                              SCREEN_FLAME | SCREEN_BOX},
    [CONTENT_GRAPH] = {"the call graph", OF_STACKS | SHAPE_LIMIT | SHAPE_SEARCH | SCREEN_PLOT},
    /* With a base, its heading says that it has only the newer run. */
    [CONTENT_TIMELINE] = {"the timeline", SELECTION_BASE | SHAPE_LIMIT | SHAPE_SORT_TOTAL |
                                              SHAPE_SORT_LONGEST | SHAPE_SEARCH | SCREEN_PLOT |
                                              SCREEN_ZOOM},
};

static const struct refusal {
    enum export_option option;
    const char *name, *reason;
} refusals[] = {
    {SCREEN_PLOT, "--plot", "the option chooses what a picture shows, so use svg, png or pdf"},
    {SCREEN_ZOOM, "--zoom",
     "the option is for a chart, a timeline or html; --from and --to select a range of time"},
    {SCREEN_HEAP_LINE, "--heap-line", "the option is for the picture of the chart, and for html"},
    {SCREEN_FLAME, "--flame", "the option is for --plot flame, and for html"},
    {SCREEN_BOX, "--box", "the option is for --plot flame, and for html; --path selects stacks"},
    {SCREEN_VIEW, "--view", "the option is for html; --plot chooses what a picture shows"},
    {SCREEN_EXPAND, "--expand", "the option opens a row of the table in csv or html"},
    {SCREEN_TRUNK, "--trunk", "the option is for the flame graph in html"},
    {SHAPE_LIMIT, "--limit",
     "this export is always whole; filters such as --focus make it smaller, and `profview top "
     "--limit` lists the largest rows"},
    {SHAPE_SORT_ROWS, "--sort", "only the table in csv or html can be put in this order"},
    {SHAPE_SORT_TOTAL, "--sort",
     "the option orders the table in csv or html, or the lanes of a timeline"},
    {SHAPE_SORT_LONGEST, "--sort longest", "the option is for --plot timeline"},
    {SHAPE_SEARCH, "--search",
     "the option finds rows, lanes or the boxes of a picture; --focus keeps the stacks that have a "
     "name"},
    {SHAPE_FOLD, "--fold", "recursion can be folded in --plot flame, folded, pprof, csv and html"},
    {SELECTION_METRIC, "--metric", "this export shows each call with its own start and end"},
    {SELECTION_MOMENT, "--at or --snapshot",
     "this export covers a stretch of time, which --from and --to choose"},
    {SELECTION_BY, "--by", "each call goes by its function, so --by only says what a --path means"},
    {SELECTION_INVERTED, "--inverted",
     "this export has whole stacks, so --inverted only says from which end a --path is read"},
    {SELECTION_BASE, "--base", "this export shows one profile, so export each run by itself"},
    {SELECTION_OWNER, "--mine or --library",
     "these options say what --user-code hides, so add --user-code, or use --hide"},
};

static unsigned shaping_asked_for(const struct export_request *request)
{
    static const unsigned of_sort[] = {
        [SORT_SELF] = SHAPE_SORT_ROWS,
        [SORT_NAME] = SHAPE_SORT_ROWS,
        [SORT_TOTAL] = SHAPE_SORT_TOTAL,
        [SORT_LONGEST] = SHAPE_SORT_LONGEST,
    };
    const struct query *query = request->query;
    unsigned asked = of_sort[query->sort];
    if (request->limit_given && query->limit > 0)
        asked |= SHAPE_LIMIT;
    if (query->search)
        asked |= SHAPE_SEARCH;
    return asked;
}

static unsigned selection_asked_for(const struct export_request *request,
                                    const struct metric *metric)
{
    const struct query *query = request->query;
    unsigned asked = 0;
    if (metric != &request->session->profile->metrics[0])
        asked |= SELECTION_METRIC;
    if (query->at.kind != MOMENT_DEFAULT && query->at.kind != MOMENT_END)
        asked |= SELECTION_MOMENT;
    if (request->session->base)
        asked |= SELECTION_BASE;
    if (!query->user_code && query->mine.count + query->library.count > 0)
        asked |= SELECTION_OWNER;

    /* With a path, these three decide which stacks it leads to, so any export acts on them. */
    if (query->path.count > 0)
        return asked;
    if (request->by_given && query->by != BY_FUNCTION)
        asked |= SELECTION_BY;
    if (query->inverted)
        asked |= SELECTION_INVERTED;
    if (query->fold)
        asked |= SHAPE_FOLD;
    return asked;
}

/* ---- What depends on the profile, or on another option ---- */

static bool check_moments(const struct export_request *request, enum export_content content,
                          const struct metric *metric, struct error *err)
{
    const struct query *query = request->query;
    bool marks_at = content == CONTENT_CHART && !request->zoom.given;
    if (!marks_at && !query_check_one_end(query, err))
        return false;
    if (content == CONTENT_CHART_NUMBERS && request->zoom.given && query_is_range(query))
        return error_usage(err, "--zoom, and --from with --to, both choose the stretch of the "
                                "chart's numbers: give only one of them");
    if (content == CONTENT_PERFETTO && metric->kind == METRIC_WHOLE_RUN)
        return error_request(err,
                             "a Perfetto trace has values over time, and %s has none: use pprof "
                             "or folded",
                             metric->name);
    return true;
}

static bool check_page(const struct export_request *request, struct error *err)
{
    const struct profile *profile = request->session->profile;
    const char *view = request->view ? request->view : "";
    if (strcmp(view, "holders") == 0 && !profile->traits.has_holders)
        return error_request(err, "--view holders needs heap snapshots, which `profview record` "
                                  "takes and this profile does not have");
    if (strcmp(view, "gc") == 0 && profile->counters.count == 0)
        return error_request(err, "--view gc needs the collector's figures, which this profile "
                                  "does not have");
    return true;
}

/* Each of the keys must be that of a row. */
static bool check_expanded(const struct export_request *request, struct error *err)
{
    for (size_t i = 0; i < request->expanded.count; i++) {
        char *keys = strdup(request->expanded.items[i]);
        if (!keys)
            return error_memory(err);
        bool ok = true;
        for (char *rest = keys; ok && rest;)
            ok = engine_group(request->session->engine, request->query, strsep(&rest, "\t"), err);
        free(keys);
        if (!ok)
            return error_prefix(err, "--expand");
    }
    return true;
}

static bool check_command_line(const struct export_request *request, enum export_content content,
                               const struct metric *metric, unsigned asked, struct error *err)
{
    const struct profile *profile = request->session->profile;
    if (!check_moments(request, content, metric, err) || !check_page(request, err))
        return false;
    if (content == CONTENT_PERFETTO && profile->traits.has_spans && (asked & SELECTION_BY))
        return error_request(err, "--by does not apply to a Perfetto trace of calls: each call "
                                  "goes by its function");
    if (content == CONTENT_FLAME && (asked & SELECTION_INVERTED) &&
        !export_flame_is_top_down(request))
        return error_usage(err, "--inverted starts from the outermost frame, and --flame callers "
                                "from the innermost: give only one of them");
    bool has_heap_size = profile_counter_in_role(profile, COUNTER_HEAP_SIZE) != NULL;
    if ((asked & SCREEN_HEAP_LINE) && request->heap_line && !has_heap_size)
        return error_request(err, "--heap-line on needs the size of the heap, which only "
                                  "recordings and Spacetime profiles of OCaml programs have");
    if (content == CONTENT_CHART && (asked & SCREEN_HEAP_LINE) && request->heap_line &&
        !chart_heap_counter(profile, metric, request->query))
        return error_request(err, "--heap-line on needs a chart of all the live bytes: leave out "
                                  "--metric, --focus, --ignore, --path and the filters on blocks");
    return check_expanded(request, err);
}

bool export_check_options(const struct export_request *request, enum export_content content,
                          struct error *err)
{
    const struct session *session = request->session;
    const struct metric *metric = engine_metric(session->engine, request->query, err);
    if (!metric)
        return false;
    unsigned asked =
        request->given | shaping_asked_for(request) | selection_asked_for(request, metric);
    unsigned taken = contents[content].options;
    if (request->is_from_viewer)
        taken |= OF_VIEWERS;
    const char *title = contents[content].title;
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const struct refusal *refusal = &refusals[i];
        if (!(asked & refusal->option & ~taken))
            continue;
        if (!(refusal->option & HARMLESS))
            return error_usage(err, DOES_NOT_APPLY, refusal->name, title, refusal->reason);
        if (request->warn)
            request->warn(DOES_NOT_APPLY, refusal->name, title, refusal->reason);
    }

    for (size_t i = 0; i < COUNT_OF(request->zoom_units); i++)
        if (!query_check_axis(request->zoom_units[i], session->profile->time_unit, err))
            return error_prefix(err, "--zoom");
    if (content == CONTENT_PAGE && !query_check_viewable(request->query, metric, err))
        return false;
    return request->is_from_viewer || check_command_line(request, content, metric, asked, err);
}
