/* profview holders: what keeps memory alive, as a tree. */
#include <stdio.h>

#include "answer/holders.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/table.h"
#include "present/holder_words.h"

#define LEAST_ROOTS_SHOWN 5

struct printer {
    const struct holders *holders;
    bool shows_all;
    struct table table;
    bool has_left_out;
};

/* The children of a row that are still to be printed. */
struct level {
    const struct holder_row *parent;
    size_t done;
};

static void add_amounts(struct printer *printer, int64_t bytes)
{
    const struct summary *summary = &printer->holders->summary;
    if (summary->is_range) {
        table_cell(&printer->table, "%s", units_change(bytes, "bytes").text);
        return;
    }
    table_cell(&printer->table, "%s", units_amount(bytes, "bytes").text);
    table_cell(&printer->table, "%s", units_share(bytes, summary->total).text);
}

static void add_row(struct printer *printer, const struct holder_row *row)
{
    struct table *table = &printer->table;
    bool is_range = printer->holders->summary.is_range;
    struct label elements = is_range ? units_change(row->elements, "elements")
                                     : units_amount(row->elements, "elements");
    const struct group *group = row->group;
    add_amounts(printer, row->bytes);
    table_cell(table, "%s", row->elements ? elements.text : "");
    table_cell(table, "%*s%s", 2 * (int)row->depth, "",
               describe_holder(group->function, group->file, group->line).text);

    struct sentence origins = describe_origins(printer->holders, row);
    if (row->depth > 0 || !origins.text[0])
        return;
    for (size_t i = 1; i < table->columns.count; i++)
        table_cell(table, "%s", "");
    table_cell(table, "  (%s)", origins.text);
}

static void add_rest(struct printer *printer, struct level level, size_t depth)
{
    const struct holder_row *children = printer->holders->rows.items + level.parent->first_child;
    struct holder_row rest = {.bytes = level.parent->more_bytes};
    size_t count = level.parent->more_children;
    for (size_t i = level.done; i < level.parent->child_count; i++, count++)
        rest.bytes += children[i].bytes;
    printer->has_left_out |= count > 0;
    if (count == 0 || (depth > 0 && !holder_is_notable(printer->holders, &rest)))
        return;
    add_amounts(printer, rest.bytes);
    table_cell(&printer->table, "%s", "");
    table_cell(&printer->table, "%*s%zu smaller %s%s", 2 * (int)depth, "", count,
               depth ? "part" : "root", count > 1 ? "s" : "");
}

static void add_tree(struct printer *printer)
{
    const struct holders *holders = printer->holders;
    struct level levels[HOLDER_DEPTH_LIMIT + 1] = {{holders->rows.items, 0}};
    for (size_t count = 1; count > 0;) {
        struct level *level = &levels[count - 1];
        const struct holder_row *row = NULL;
        if (level->done < level->parent->child_count)
            row = &holders->rows.items[level->parent->first_child + level->done];
        bool is_early_root = count == 1 && level->done < LEAST_ROOTS_SHOWN;
        if (!row || !(printer->shows_all || is_early_root || holder_is_notable(holders, row))) {
            add_rest(printer, *level, --count);
            continue;
        }
        level->done++;
        add_row(printer, row);
        levels[count++] = (struct level){row, 0};
    }
}

static bool print_holders(struct session *session, const struct arguments *arguments,
                          struct error *err)
{
    struct holders holders;
    if (!query_holders(session->engine, &arguments->query, &holders, err))
        return false;
    command_print_paragraph(describe_holders(session->profile, &holders).text);
    command_print_paragraph(describe_heap(&holders).text);
    putchar('\n');

    struct printer printer = {&holders, .shows_all = arguments_value(arguments, "limit") != NULL};
    table_column(&printer.table, holders.summary.is_range ? "change" : "retained", true);
    if (!holders.summary.is_range)
        table_column(&printer.table, "share", true);
    table_column(&printer.table, "elements", true);
    table_column(&printer.table, "holder", false);
    add_tree(&printer);
    holders_free(&holders);
    if (!table_print(&printer.table, err))
        return false;
    if (printer.has_left_out)
        puts("\nSmall holders are left out; --limit 0 shows all.");
    return true;
}

static bool run_holders(struct arguments *arguments, struct error *err)
{
    const char *given = arguments_value(arguments, "pid");
    if (!given && arguments->operand_count == 0)
        return error_usage(err, "holders needs a recording, a core file, or --pid");
    if (given && arguments->operand_count > 0)
        return error_usage(err, "holders takes a file or --pid, and not both");
    char name[32];
    if (given) {
        struct source *source = &arguments->session.main;
        if (!command_parse_pid(given, &source->pid, err))
            return false;
        snprintf(name, sizeof name, "process %d", (int)source->pid);
        source->path = name;
    }
    if (arguments->json && !arguments_value(arguments, "limit"))
        arguments->query.limit = 0;
    return command_report(arguments, report_holders, print_holders, err);
}

const struct command holders_command = {
    .name = "holders",
    .operands = "[PROFILE]",
    .summary = "say what keeps memory alive",
    .description =
        "Says what keeps an OCaml program's memory alive. It prints the roots, such as top-level "
        "values, largest first. Below each root are the data structures through which it holds the "
        "memory. A holder's retained size is the memory that would be freed if it went away. The "
        "heap comes from a recording, from a core file, or from a running process, which is paused "
        "while it is copied. With --from or --to, it prints what changed. --limit counts the rows "
        "under each holder separately.",
    .example = "profview holders app.4100.profview\n"
               "profview holders -e app.exe core\n"
               "profview holders --pid 4100",
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT | OPTIONS_JSON | OPTIONS_MOMENT | OPTIONS_RANGE |
                      OPTIONS_PATTERNS | OPTIONS_OWNER | OPTIONS_LIMIT,
    .options =
        (const struct command_option[]){
            {"pid", 0, "PID", "read this running process, instead of a file"},
            {0},
        },
    .run = run_holders,
};
