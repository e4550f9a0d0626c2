/* `profview histogram`: the selection by block size and by lifetime, with bars. */
#include <math.h>

#include "answer/histogram.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/table.h"
#include "present/describe.h"

#define BAR_WIDTH 24

struct bar_style {
    const char *uncollected, *collected, *negative;
};

static int64_t largest_value(const struct histogram *histogram)
{
    int64_t largest = 1;
    for (size_t i = 0; i < histogram->count; i++)
        if (largest < llabs(histogram->bins[i].value))
            largest = llabs(histogram->bins[i].value);
    return largest;
}

/* Anything above 0 gets a mark. */
static int bar_length(int64_t value, int64_t largest)
{
    return (int)ceil(fabs((double)value) / (double)largest * BAR_WIDTH);
}

static void append_bar(struct buffer *out, const struct bin *bin, int64_t largest,
                       const struct bar_style *style)
{
    int length = bar_length(bin->value, largest), solid = bar_length(bin->uncollected, largest);
    for (int i = 0; i < length; i++)
        buffer_puts(out, bin->value < 0 ? style->negative
                         : i < solid    ? style->uncollected
                                        : style->collected);
}

static void add_row(struct table *table, const struct summary *summary, enum histogram_kind kind,
                    const struct bin *bin, const char *bar)
{
    const char *unit = summary->metric->unit;
    struct label amount = (summary->is_difference ? units_change : units_amount)(bin->value, unit);
    table_cell(table, "%s", describe_bin(kind, bin).text);
    table_cell(table, "%s%s", bin->few_samples ? "~" : "", amount.text);
    table_cell(table, "%s",
               summary->is_difference ? "" : units_share(bin->value, summary->total).text);
    table_cell(table, "%s", units_amount(bin->samples, "samples").text);
    table_cell(table, "%s", bar);
}

static bool print_histogram(const struct histograms *histograms, enum histogram_kind kind,
                            const struct bar_style *style, struct error *err)
{
    const struct histogram *histogram = &histograms->of[kind];
    struct table table = {0};
    table_column(&table, histogram_names[kind], false);
    table_column(&table, histograms->summary.is_difference ? "change" : "value", true);
    table_column(&table, histograms->summary.is_difference ? "" : "share", true);
    table_column(&table, "samples", true);
    table_column(&table, "", false);

    struct buffer bar = {0};
    int64_t largest = largest_value(histogram);
    for (size_t i = 0; i < histogram->count; i++) {
        buffer_clear(&bar);
        append_bar(&bar, &histogram->bins[i], largest, style);
        add_row(&table, &histograms->summary, kind, &histogram->bins[i], buffer_text(&bar));
    }
    table.cells.failed |= bar.failed;
    buffer_free(&bar);
    putchar('\n');
    return table_print(&table, err);
}

static bool print_histograms(struct session *session, const struct arguments *arguments,
                             struct error *err)
{
    static const struct bar_style ascii = {"#", "=", "-"}, unicode = {"█", "░", "-"};
    const struct bar_style *style = text_locale_is_utf8() ? &unicode : &ascii;
    struct histograms histograms;
    if (!query_histograms(session->engine, &arguments->query, &histograms, err))
        return false;
    command_print_summary(session->profile, &histograms.summary);
    if (histograms.of[HISTOGRAM_SIZE].count == 0) {
        puts("No sampled block is selected.");
        return true;
    }
    for (int kind = 0; kind < HISTOGRAM_KINDS; kind++)
        if (!print_histogram(&histograms, kind, style, err))
            return false;
    printf("\n%s still live at the end   %s collected   ~ too few samples to trust\n",
           style->uncollected, style->collected);
    return true;
}

static bool run_histogram(struct arguments *arguments, struct error *err)
{
    return command_report(arguments, report_histogram, print_histograms, err);
}

const struct command histogram_command = {
    .name = "histogram",
    .operands = "PROFILE",
    .summary = "show the sizes and lifetimes of blocks",
    .description = "Splits the total that `top` shows for a memtrace trace by the size of the "
                   "blocks, and by their lifetime. A block that was never collected lives to the "
                   "end of the trace.",
    .example = "profview histogram app.ctf --metric allocated-bytes\n"
               "profview histogram app.ctf --at end --focus Cache",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT | OPTIONS_JSON | (OPTIONS_QUERY & ~OPTIONS_LIMIT),
    .run = run_histogram,
};
