#include <stdio.h>

#include "answer/top.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/table.h"
#include "present/describe.h"
#include "present/notes.h"

/* Which columns say something for this query. */
struct layout {
    bool difference, total, spark, calls, keys;
};

/* Which of a row's two figures its value is, where the table has both. */
static const char *value_name(const struct query *query)
{
    return query->inverted ? "total" : "self";
}

static void add_columns(struct table *table, const struct query *query, struct layout layout)
{
    if (layout.difference) {
        table_column(table, layout.total ? "old self" : "old", true);
        table_column(table, layout.total ? "new self" : "new", true);
    }
    if (layout.difference)
        table_column(table, "change", true);
    else
        table_column(table, query_starts_anywhere(query) ? "total" : "self", true);
    if (!layout.difference && !query->inverted)
        table_column(table, "share", true);
    if (layout.total)
        table_column(table, layout.difference ? "total change" : "total", true);
    if (layout.total && !layout.difference)
        table_column(table, "share", true);
    if (layout.spark && layout.total) {
        bool follows_total = query->spark_total || query->inverted;
        table_column(table, follows_total ? "total over time" : "self over time", false);
    } else if (layout.spark) {
        table_column(table, "over time", false);
    }
    table_column(table, grouping_names[query->by], false);
    if (layout.calls)
        table_column(table, "calls at", false);
    if (layout.keys)
        table_column(table, "key", false);
}

static void add_amounts(struct table *table, const struct query *query,
                        const struct summary *summary, const struct row *row, struct layout layout)
{
    const char *unit = summary->metric->unit, *rough = row->few_samples ? "~" : "";
    if (layout.difference) {
        table_cell(table, "%s", describe_side(summary, row->old).text);
        table_cell(table, "%s", describe_side(summary, row->old + row->value).text);
        table_cell(table, "%s%s", rough, units_change(row->value, unit).text);
        if (layout.total)
            table_cell(table, "%s", units_change(row->total, unit).text);
        return;
    }
    table_cell(table, "%s%s", row->self ? rough : "", units_amount(row->self, unit).text);
    if (!query->inverted)
        table_cell(table, "%s", units_share(row->self, summary->total).text);
    if (layout.total) {
        table_cell(table, "%s%s", row->total == row->value || !row->value ? rough : "",
                   units_amount(row->total, unit).text);
        table_cell(table, "%s", units_share(row->total, summary->total).text);
    }
}

static bool print_rows(const struct top *top, const struct query *query, bool keys,
                       struct error *err)
{
    bool difference = top->summary.is_difference;
    struct layout layout = {difference, query->inverted ? !difference : !query->path.count,
                            top->spark_count, false, keys};
    for (size_t i = 0; i < top->count; i++)
        layout.calls |= top->rows[i].call.file != NULL;
    struct table table = {0};
    struct buffer spark = {0};
    add_columns(&table, query, layout);
    for (const struct row *row = top->rows; row < top->rows + top->count; row++) {
        add_amounts(&table, query, &top->summary, row, layout);
        if (layout.spark) {
            buffer_clear(&spark);
            text_append_sparkline(&spark, row->spark, top->spark_count, text_locale_is_utf8());
            table_cell(&table, "%s", buffer_text(&spark));
        }
        table_cell(&table, "%s", row->group->name);
        if (layout.calls && row->call.file)
            table_cell(&table, "%s:%d", row->call.file, (int)row->call.line);
        else if (layout.calls)
            table_cell(&table, "%s", "");
        if (layout.keys)
            table_cell(&table, "%s", row->group->key);
    }
    table.cells.failed |= spark.failed;
    buffer_free(&spark);
    putchar('\n');
    return table_print(&table, err);
}

static void print_rest(const struct top *top, const struct query *query)
{
    size_t more = top->available - top->count;
    const char *unit = top->summary.metric->unit;
    bool is_difference = top->summary.is_difference;
    struct label amount = (is_difference ? units_change : units_amount)(top->rest.value, unit);
    printf("%zu more row%s, with ", more, more == 1 ? "" : "s");
    if (query->inverted || query->path.count == 0)
        printf("a %s of ", value_name(query));
    fputs(amount.text, stdout);
    if (!is_difference && top->summary.total != 0)
        printf(" (%s)", units_share(top->rest.value, top->summary.total).text);
    puts("; --limit 0 shows all");
}

static void print_notes(const struct profile *profile, const struct top *top,
                        const struct query *query)
{
    bool rough = false;
    for (size_t i = 0; i < top->count; i++)
        rough = rough || top->rows[i].few_samples;
    const char *warning = note_on_callers(profile);
    if (rough || warning || top->available > top->count)
        putchar('\n');
    if (rough)
        printf("~ rests on fewer than %d samples: too few to trust\n", FEW_SAMPLES);
    if (top->available > top->count)
        print_rest(top, query);
    if (warning)
        command_print_paragraph(warning);
}

static bool print_path(struct session *session, const struct query *query, struct error *err)
{
    for (size_t i = 0; i < query->path.count; i++) {
        const struct group *group = engine_group(session->engine, query, query->path.items[i], err);
        if (!group)
            return false;
        if (i == 0)
            fputs(query_starts_anywhere(query) ? "  in or under " : "  in ", stdout);
        else
            fputs(query->inverted ? "  calling " : "  called from ", stdout);
        text_print(stdout, group->name);
        putchar('\n');
    }
    return true;
}

static bool print_table(struct session *session, const struct arguments *arguments,
                        const struct top *top, struct error *err)
{
    const struct query *query = &arguments->query;
    command_print_summary(session->profile, &top->summary);
    if (top->summary.is_unknown && !top->summary.is_early)
        return true;
    if (!print_path(session, query, err))
        return false;
    if (top->count == 0)
        return command_print_why_empty(session, query, "", err);
    if (!print_rows(top, query, arguments_value(arguments, "keys"), err))
        return false;
    print_notes(session->profile, top, query);
    return true;
}

static bool print_top(struct session *session, const struct arguments *arguments, struct error *err)
{
    struct top top;
    if (!query_top(session->engine, &arguments->query, &top, err))
        return false;
    bool ok = print_table(session, arguments, &top, err);
    top_free(&top);
    return ok;
}

static bool run_top(struct arguments *arguments, struct error *err)
{
    return command_report(arguments, report_top, print_top, err);
}

const struct command top_command = {
    .name = "top",
    .operands = "PROFILE",
    .summary = "rank sites, lines, functions or files",
    .description =
        "Prints a table of the code that uses most at one moment. For live memory, the default "
        "moment is the peak. A row's `self` is what its own code allocates or runs, and its "
        "`total` also includes the functions that it calls. With --path, the table splits one "
        "row's self by its callers. With --anywhere as well, it splits that row's total.",
    .example = "profview top -e foo.exe spacetime-1234\n"
               "profview top --user-code --by line --at end trace.ctf\n"
               "profview top --by function --path Stdlib.Bytes.make trace.ctf",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT | OPTIONS_BASE | OPTIONS_JSON | OPTIONS_QUERY | OPTIONS_ROWS |
                      OPTIONS_SPARK | OPTIONS_FOLD,
    .options =
        (const struct command_option[]){
            {"keys", 0, NULL, "show each row's key, which --path takes"},
            {0},
        },
    .run = run_top,
};
