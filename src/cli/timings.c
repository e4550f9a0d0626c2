/* profview timings: how often each function was called, and how long its calls took. */
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

#include "answer/timeline.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/table.h"
#include "present/describe.h"
#include "present/inlined_words.h"

/* Seconds carry their unit; a count of cycles or instructions does not. */
static void print_heading(const struct timeline *timeline, const char *time_unit)
{
    printf("calls from %s to %s", units_time(timeline->start, time_unit).text,
           units_time(timeline->end, time_unit).text);
    if (units_quantity(time_unit) != QUANTITY_SECONDS) {
        fputs(", in ", stdout);
        text_print(stdout, time_unit);
    }
    fputs("\n\n", stdout);
}

static void add_row(struct table *table, const struct lane *lane, const char *time_unit)
{
    const double times[] = {lane->total, lane->self, lane->mean, lane->longest};
    table_cell(table, "%s", units_amount(lane->calls, "calls").text);
    for (size_t i = 0; i < COUNT_OF(times); i++)
        table_cell(table, "%s", units_time(times[i], time_unit).text);
    table_cell(table, "%s", units_time(lane->longest_start, time_unit).text);
    table_cell(table, "%s", lane->label);
}

static bool print_lanes(const struct profile *profile, const struct timeline *timeline,
                        struct error *err)
{
    static const char *const figures[] = {"calls", "total", "self", "mean", "longest", "starts at"};
    struct table table = {0};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        table_column(&table, figures[i], true);
    table_column(&table, "function", false);
    for (size_t i = 0; i < timeline->count; i++)
        add_row(&table, &timeline->lanes[i], profile->time_unit);
    if (!table_print(&table, err))
        return false;
    size_t more = timeline->available - timeline->count;
    if (more)
        printf("\n%zu more row%s, with a self of %s; --limit 0 shows all\n", more,
               more == 1 ? "" : "s", describe_time(profile, timeline->rest_self).text);
    return true;
}

static bool print_why_none(struct session *session, const struct query *query, struct error *err)
{
    struct sentence inlined;
    if (!describe_inlined_query(session->engine, query, &inlined, err))
        return false;
    struct query unsearched = *query;
    unsearched.search = NULL;
    const char *otherwise = query->search
                                ? "No function with a call in this stretch matches the search."
                                : "No selected function has a call in this stretch.";
    if (inlined.text[0])
        otherwise = inlined.text;
    return command_print_why_empty(session, &unsearched, otherwise, err);
}

static bool print_timings(struct session *session, const struct arguments *arguments,
                          struct error *err)
{
    struct timeline timeline;
    if (!query_timings(session->engine, &arguments->query, &timeline, err))
        return false;
    print_heading(&timeline, session->profile->time_unit);
    bool ok = timeline.count ? print_lanes(session->profile, &timeline, err)
                             : print_why_none(session, &arguments->query, err);
    timeline_free(&timeline);
    return ok;
}

static bool run_timings(struct arguments *arguments, struct error *err)
{
    return command_report(arguments, report_timings, print_timings, err);
}

const struct command timings_command = {
    .name = "timings",
    .operands = "PROFILE",
    .summary = "calls, total, self, mean and longest time of each function",
    .description =
        "Lists the functions of a function log or an instruction trace, with the number of "
        "their calls and how long those took. Total counts a recursive call once, and self "
        "leaves out the calls that a function made. `starts at` is when the longest call began.",
    .example = "profview timings serial.log --sort self",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT | OPTIONS_JSON | OPTIONS_RANGE | OPTIONS_FRAMES |
                      OPTIONS_OWNER | OPTIONS_LIMIT | OPTIONS_ROWS,
    .run = run_timings,
};
