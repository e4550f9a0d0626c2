/* profview sql: one read-only query, as a table, CSV or JSON. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "cache/sql.h"
#include "cli/command.h"
#include "cli/table.h"
#include "export/csv.h"

/* A table is aligned and printed in batches, each of which ends at one of these. */
#define BATCH_ROWS 10000
#define BATCH_BYTES (4 << 20)

struct printer {
    struct table table;
    struct names keys; /* the columns' names; for JSON, made all different */
    size_t rows;       /* so far; for a table, in this batch */
};

static bool is_number(const struct sql_value *value)
{
    return value->type == SQL_INTEGER || value->type == SQL_REAL;
}

static bool add_columns(struct printer *printer, const struct sql_row *row, struct error *err)
{
    for (size_t i = 0; i < row->count; i++) {
        name_id title = names_add_text(&printer->keys, row->names[i], err);
        if (!title)
            return false;
        table_column(&printer->table, names_text(&printer->keys, title), false);
    }
    return true;
}

static bool add_to_table(void *context, const struct sql_row *row, struct error *err)
{
    struct printer *printer = context;
    struct table *table = &printer->table;
    if (!row->values)
        return add_columns(printer, row, err);
    for (size_t i = 0; i < row->count; i++) {
        if (is_number(&row->values[i]) && i < table->columns.count)
            table->columns.items[i].right = true;
        table_cell(table, "%s", row->values[i].text ? row->values[i].text : "");
    }
    printer->rows++;
    if (printer->rows < BATCH_ROWS && table->cells.size < BATCH_BYTES)
        return true;

    printer->rows = 0;
    if (!table_flush(table, err))
        return false;
    if (fflush(stdout) != 0 || ferror(stdout))
        return error_errno(err, "cannot write the result");
    return true;
}

static bool print_csv_row(void *context, const struct sql_row *row, struct error *err)
{
    (void)context;
    for (size_t i = 0; i < row->count; i++) {
        if (i)
            putchar(',');
        if (row->values && is_number(&row->values[i]))
            fputs(row->values[i].text, stdout);
        else
            csv_text(stdout, row->values ? row->values[i].text : row->names[i]);
    }
    if (putchar('\n') == EOF)
        return error_errno(err, "cannot write the result");
    return true;
}

/* A name that is taken gets the column's number: "id", "id:2". */
static bool choose_keys(struct names *keys, const struct sql_row *row, struct error *err)
{
    struct buffer key = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < row->count; i++) {
        buffer_clear(&key);
        text_append_utf8(&key, row->names[i]);
        while (!key.failed && names_find(keys, buffer_text(&key)))
            buffer_printf(&key, ":%zu", i + 1);
        ok = key.failed ? error_memory(err) : names_add_text(keys, buffer_text(&key), err);
    }
    buffer_free(&key);
    return ok;
}

static json_t *value_json(const struct sql_value *value)
{
    if (value->type == SQL_INTEGER)
        return json_integer(value->integer);
    if (value->type == SQL_REAL)
        return isfinite(value->real) ? json_real(value->real) : json_null();
    return report_text(value->text);
}

/* The array is printed a row at a time, since it may have millions. */
static bool print_json_row(void *context, const struct sql_row *row, struct error *err)
{
    struct printer *printer = context;
    if (!row->values)
        return choose_keys(&printer->keys, row, err);
    json_t *object = json_object();
    for (size_t i = 0; i < row->count; i++)
        object = report_set(object, names_text(&printer->keys, (name_id)i + 1),
                            value_json(&row->values[i]));
    struct buffer text = {0};
    bool ok = report_done(object, err) && report_dump(object, false, &text, err);
    if (ok) {
        const char *separator = printer->rows++ ? "," : "[";
        if (printf("%s\n%s", separator, text.data) < 0)
            ok = error_errno(err, "cannot write the result");
    }
    buffer_free(&text);
    json_decref(object);
    return ok;
}

static sql_visitor *choose_format(const struct arguments *arguments, struct error *err)
{
    static const char *const names[] = {"table", "csv", "json"};
    static sql_visitor *const visitors[] = {add_to_table, print_csv_row, print_json_row};
    const char *given = arguments_value(arguments, "format");
    size_t choice = 0;
    if (given && !query_parse_choice(names, COUNT_OF(names), given, &choice, err)) {
        error_usage(err, "--format takes table, csv or json, not '%s'", given);
        return NULL;
    }
    /* The last two formats are also switches. */
    for (size_t i = 1; i < COUNT_OF(names); i++) {
        if (!arguments_value(arguments, names[i]))
            continue;
        if (given && choice != i) {
            error_usage(err, "the result cannot be both %s and %s: choose one format",
                        names[choice], names[i]);
            return NULL;
        }
        given = names[i];
        choice = i;
    }
    return visitors[choice];
}

static bool run_sql(struct arguments *arguments, struct error *err)
{
    sql_visitor *print = choose_format(arguments, err);
    struct session *session = print ? command_open(arguments, err) : NULL;
    if (!session)
        return false;
    struct printer printer = {0};
    bool ok = sql_run(session->profile, arguments->operands[1], print, &printer, err);
    if (ok && print == print_json_row)
        puts(printer.rows ? "\n]" : "[]");
    if (ok && print == add_to_table)
        ok = table_flush(&printer.table, err);
    table_free(&printer.table);
    names_free(&printer.keys);
    session_close(session);
    return ok;
}

static const struct command_option options[] = {
    {"format", 0, "FORMAT", "print the result as a table (the default), or as csv or json"},
    {"csv", 0, NULL, "print CSV, as --format csv does"},
    {0},
};

const struct command sql_command = {
    .name = "sql",
    .operands = "PROFILE QUERY",
    .summary = "run read-only SQL over a profile",
    .description = "Runs one SQLite query. The main tables are snapshots, events, frames, "
                   "positions, stacks, series, blocks and spans; `PRAGMA table_info(NAME)` lists "
                   "the columns of one.",
    .example = "profview sql trace.ctf 'SELECT heap, count(*) FROM blocks GROUP BY heap'",
    .least_operands = 2,
    .most_operands = 2,
    .shared_options = OPTIONS_INPUT | OPTIONS_JSON,
    .options = options,
    .run = run_sql,
};
