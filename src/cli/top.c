#include <stdio.h>

#include "answer/top.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/table.h"

/* Which columns say something for this query. */
struct layout {
    bool difference, total, spark, keys;
};

static void add_columns(struct table *table, const struct query *query, struct layout layout)
{
    if (layout.difference) {
        table_column(table, "old", true);
        table_column(table, "new", true);
    }
    table_column(table, layout.difference ? "change" : "self", true);
    if (!layout.difference && !query->inverted)
        table_column(table, "share", true);
    if (layout.total)
        table_column(table, "total", true);
    if (layout.total && !layout.difference)
        table_column(table, "share", true);
    if (layout.spark)
        table_column(table, "over time", false);
    table_column(table, grouping_names[query->by], false);
    if (layout.keys)
        table_column(table, "key", false);
}

static void add_amounts(struct table *table, const struct query *query,
                        const struct summary *summary, const struct row *row, struct layout layout)
{
    const char *unit = summary->metric->unit, *rough = row->few_samples ? "~" : "";
    if (layout.difference) {
        table_cell(table, "%s", units_amount(row->old, unit).text);
        table_cell(table, "%s", units_amount(row->old + row->value, unit).text);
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
                            top->spark_count, keys};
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
        if (layout.keys)
            table_cell(&table, "%s", row->group->key);
    }
    table.cells.failed |= spark.failed;
    buffer_free(&spark);
    putchar('\n');
    return table_print(&table, err);
}

static void print_notes(const struct top *top)
{
    bool rough = false;
    for (size_t i = 0; i < top->count; i++)
        rough = rough || top->rows[i].few_samples;
    if (rough || top->available > top->count)
        putchar('\n');
    if (rough)
        printf("~ rests on fewer than %d samples: too few to trust\n", FEW_SAMPLES);
    if (top->available > top->count)
        printf("%zu more rows; --limit 0 shows all\n", top->available - top->count);
}

static bool print_path(struct session *session, const struct query *query, struct error *err)
{
    for (size_t i = 0; i < query->path.count; i++) {
        const struct group *group = engine_group(session->engine, query, query->path.items[i], err);
        if (!group)
            return false;
        fputs(i ? (query->inverted ? "  calling " : "  called from ") : "  in ", stdout);
        text_print(stdout, group->name);
        putchar('\n');
    }
    return true;
}

static bool print_top(struct session *session, const struct arguments *arguments, struct error *err)
{
    const struct query *query = &arguments->query;
    struct top top;
    if (!query_top(session->engine, query, &top, err))
        return false;
    command_print_summary(session->profile, &top.summary);
    bool ok = print_path(session, query, err) &&
              (!top.count || print_rows(&top, query, arguments_value(arguments, "keys"), err));
    if (ok)
        print_notes(&top);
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
    .description = "Prints the largest rows at one moment: for live memory, at its peak. `self` is "
                   "what a row allocates or runs itself, and `total` includes what it calls. With "
                   "--path, the rows are the callers of that row.",
    .example = "profview top -e foo.exe spacetime-1234\n"
               "profview top --user-code --by line --at end trace.ctf\n"
               "profview top --by function --path Stdlib.Bytes.make trace.ctf",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options =
        OPTIONS_INPUT | OPTIONS_BASE | OPTIONS_JSON | OPTIONS_QUERY | OPTIONS_ROWS | OPTIONS_SPARK,
    .options =
        (const struct command_option[]){
            {"keys", 0, NULL, "show each row's key, for --path"},
            {0},
        },
    .run = run_top,
};
