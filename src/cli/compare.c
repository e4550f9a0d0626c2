/* profview compare: NEW less OLD. */
#include <string.h>

#include "analysis/compare.h"
#include "answer/top.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/table.h"
#include "present/describe.h"

static void add_row(struct table *table, const char *name, int64_t old, int64_t change,
                    const char *unit)
{
    table_cell(table, "%s", units_change(change, unit).text);
    if (old)
        table_cell(table, "%s%s", change > 0 ? "+" : "", units_share(change, old).text);
    else
        table_cell(table, "%s", change ? "new" : "");
    table_cell(table, "%s", units_amount(old, unit).text);
    table_cell(table, "%s", units_amount(old + change, unit).text);
    table_cell(table, "%s", name);
}

static bool print_table(const struct top *top, enum grouping by, struct error *err)
{
    const char *unit = top->summary.metric->unit;
    struct table table = {0};
    table_column(&table, "change", true);
    table_column(&table, "%", true);
    table_column(&table, "old", true);
    table_column(&table, "new", true);
    table_column(&table, grouping_names[by], false);
    for (size_t i = 0; i < top->count; i++)
        add_row(&table, top->rows[i].group->name, top->rows[i].old, top->rows[i].value, unit);
    if (!table_print(&table, err))
        return false;
    if (top->available > top->count)
        printf("%zu more changed, by %s together; --limit 0 shows all.\n",
               top->available - top->count, units_change(top->rest.value, unit).text);
    return true;
}

static bool print_comparison(struct session *session, const struct arguments *arguments,
                             struct error *err)
{
    struct top top;
    if (!query_compare(session->engine, &arguments->query, &top, err))
        return false;
    command_print_summary(session->profile, &top.summary);
    struct sentence unchanged = {""};
    sentence_append(&unchanged, "No %s has changed.", grouping_names[arguments->query.by]);
    bool ok = true;
    if (top.count && !top.summary.is_unknown)
        ok = print_table(&top, arguments->query.by, err);
    else if (!top.summary.is_unknown)
        ok = command_print_why_empty(session, &arguments->query, unchanged.text, err);
    top_free(&top);
    return ok;
}

static bool open_and_compare(struct arguments *arguments, struct error *err)
{
    struct session *session = command_open(arguments, err);
    if (!session)
        return false;
    if (!arguments_value(arguments, "by"))
        compare_choose_grouping(session->profile, &arguments->query);
    bool ok = arguments->json
                  ? command_print_json(report_compare(session, &arguments->query, err), err)
                  : print_comparison(session, arguments, err);
    session_close(session);
    return ok;
}

/* The executables of one side: those of its own option, or failing that those of -e. */
static bool choose_executables(const struct arguments *arguments, const char *option,
                               text_list *own, struct path_list *chosen, struct error *err)
{
    for (size_t i = 0; i < arguments->given.count; i++)
        if (strcmp(arguments->given.items[i].name, option) == 0 &&
            !array_push(own, arguments->given.items[i].value))
            return error_memory(err);
    const text_list *list = own->count ? own : &arguments->executables;
    *chosen = (struct path_list){list->items, list->count};
    return true;
}

static bool run_compare(struct arguments *arguments, struct error *err)
{
    struct source *old = &arguments->session.base, *new = &arguments->session.main;
    old->path = arguments->operands[0];
    new->path = arguments->operands[1];

    text_list old_list = {0}, new_list = {0};
    bool ok = choose_executables(arguments, "old-executable", &old_list, &old->executables, err) &&
              choose_executables(arguments, "new-executable", &new_list, &new->executables, err) &&
              open_and_compare(arguments, err);
    array_free(&old_list);
    array_free(&new_list);
    return ok;
}

static const struct command_option options[] = {
    {"old-executable", 0, "PATH", "take the names of OLD from this program, in place of -e"},
    {"new-executable", 0, "PATH", "take the names of NEW from this program, in place of -e"},
    {0},
};

const struct command compare_command = {
    .name = "compare",
    .operands = "OLD NEW",
    .summary = "show what changed between two profiles",
    .description =
        "Subtracts OLD from NEW, and prints the largest changes first. By default it compares the "
        "ends of the two runs, with a row for each file. With --by function, rows match even if "
        "lines or addresses have moved. The program that -e names serves both profiles.",
    .example = "profview compare before.ctf after.ctf --by function",
    .least_operands = 2,
    .most_operands = 2,
    .shared_options = OPTIONS_INPUT | OPTIONS_JSON | (OPTIONS_QUERY & ~OPTIONS_RANGE),
    .options = options,
    .run = run_compare,
};
