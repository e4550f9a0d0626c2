/* CSV: the whole ranked table, or the numbers behind the chart. */
#include "export/csv.h"

#include <inttypes.h>
#include <string.h>

#include "answer/chart.h"
#include "answer/top.h"
#include "base/cancel.h"
#include "base/text.h"
#include "export/export.h"

#define FORMULA_STARTS "=+-@"
/* Some locales split cells at semicolons, and take no notice of quotes that began at a comma. */
#define CELL_BREAKS ";"
#define BLANKS " \"" /* what a spreadsheet may skip at the start of a cell */

static bool starts_formula(const char *text)
{
    text += strspn(text, BLANKS);
    return *text && strchr(FORMULA_STARTS, *text);
}

/* Writes the first character of the text, and returns its length. */
static size_t print_character(FILE *out, const char *text)
{
    uint32_t code;
    size_t size = text_decode(text, &code);
    char character[8] = "";
    memcpy(character, text, size ? size : 1);
    text_print(out, *text == '"' ? "\"\"" : character);
    return strlen(character);
}

void csv_text(FILE *out, const char *text)
{
    if (!text)
        return;
    const char *quote = strpbrk(text, ",\"" CELL_BREAKS) ? "\"" : "";
    fputs(quote, out);
    for (const char *c = text; *c; c += print_character(out, c))
        if ((c == text || strchr(CELL_BREAKS, c[-1])) && starts_formula(c))
            putc('\'', out);
    fputs(quote, out);
}

static void print_row(const struct row *row, const struct summary *summary, FILE *out)
{
    const struct group *group = row->group;
    const char *texts[] = {group->name, group->function, group->file};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        csv_text(out, texts[i]);
        putc(',', out);
    }
    if (group->line)
        fprintf(out, "%" PRId32, group->line);
    fprintf(out, ",%" PRId64 ",%" PRId64, row->self, row->total);
    if (summary->is_difference)
        fprintf(out, ",%" PRId64 ",%" PRId64, row->old, row->old + row->value);
    fprintf(out, ",%s,", summary->metric->unit);
    csv_text(out, group->key);
    putc('\n', out);
}

static bool write_table(const struct export_request *request, FILE *out, struct error *err)
{
    struct query query = *request->query;
    query.limit = 0;
    query.spark = 0;
    struct top top;
    if (!query_top(request->session->engine, &query, &top, err))
        return false;
    fprintf(out, "name,function,file,line,self,total,%sunit,key\n",
            top.summary.is_difference ? "old,new," : "");
    bool ok = true;
    for (size_t i = 0; ok && i < top.count; i++) {
        print_row(&top.rows[i], &top.summary, out);
        ok = cancel_check(err);
    }
    top_free(&top);
    return ok;
}

/* `run` is the first column, or NULL if there is only one run. */
static bool print_times(const struct chart *chart, const char *run, FILE *out, struct error *err)
{
    for (size_t i = 0; i < chart->count; i++) {
        if (run)
            fprintf(out, "%s,", run);
        fprintf(out, "%.15g,%" PRId64, chart->times[i], chart->totals[i]);
        for (size_t layer = 0; layer < chart->layer_count; layer++)
            fprintf(out, ",%" PRId64, chart->layers[layer].values[i]);
        putc('\n', out);
        if (!cancel_check(err))
            return false;
    }
    return true;
}

static bool write_series(const struct export_request *request, FILE *out, struct error *err)
{
    struct query stretch = export_query_of_stretch(request);
    struct chart chart;
    if (!export_chart(request, &stretch, &chart, err))
        return false;
    fprintf(out, "%s%s,%s", chart.base ? "run," : "", request->session->profile->time_unit,
            chart.metric->name);
    for (size_t layer = 0; layer < chart.layer_count; layer++) {
        putc(',', out);
        csv_text(out, chart.layers[layer].group->name);
    }
    putc('\n', out);
    bool ok = print_times(&chart, chart.base ? "new" : NULL, out, err);
    if (ok && chart.base)
        ok = print_times(chart.base, "old", out, err);
    chart_free(&chart);
    return ok;
}

static bool write_csv(const struct export_request *request, FILE *out, struct error *err)
{
    if (!request->plot && !export_request_check(request, 0, "the table", err))
        return false;
    if (!request->plot)
        return write_table(request, out, err);
    if (strcmp(request->plot, "chart") != 0)
        return error_usage(err, "the only --plot that csv has is chart");
    return write_series(request, out, err);
}

const struct exporter csv_exporter = {
    .name = "csv",
    .file_name = "profile.csv",
    .media_type = "text/csv; charset=utf-8",
    .screen_options = SCREEN_PLOT | SCREEN_ZOOM,
    .write = write_csv,
};
