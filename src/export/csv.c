/* CSV: the whole ranked table, or the numbers behind the chart. */
#include "export/csv.h"

#include <inttypes.h>
#include <string.h>

#include "answer/chart.h"
#include "base/cancel.h"
#include "base/text.h"
#include "export/csv_table.h"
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

static bool choose_csv(const struct export_request *request, enum export_content *content,
                       struct error *err)
{
    bool has_plot = request->given & SCREEN_PLOT;
    if (has_plot && request->plot != PLOT_CHART)
        return error_usage(err, "the only --plot that csv has is chart");
    *content = has_plot ? CONTENT_CHART_NUMBERS : CONTENT_TABLE;
    return true;
}

static bool write_csv(const struct export_request *request, FILE *out, struct error *err)
{
    if (!export_check_known(request, err))
        return false;
    if (request->given & SCREEN_PLOT)
        return write_series(request, out, err);
    return csv_write_table(request, out, err);
}

const struct exporter csv_exporter = {
    .name = "csv",
    .file_name = "profile.csv",
    .media_type = "text/csv; charset=utf-8",
    .choose = choose_csv,
    .write = write_csv,
};
