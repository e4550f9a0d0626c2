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
    int length = bar_length(bin->value, largest);
    int solid = bin->uncollected > 0 ? bar_length(bin->uncollected, largest) : 0;
    for (int i = 0; i < length; i++)
        buffer_puts(out, bin->value < 0 ? style->negative
                         : i < solid    ? style->uncollected
                                        : style->collected);
}

static void add_columns(struct table *table, const struct summary *summary,
                        enum histogram_kind kind)
{
    table_column(table, histogram_names[kind], false);
    if (summary->has_base) {
        table_column(table, "old", true);
        table_column(table, "new", true);
    }
    table_column(table, summary->is_difference ? "change" : "value", true);
    if (!summary->is_difference)
        table_column(table, "share", true);
    if (summary->has_base)
        table_column(table, "old never freed", true);
    table_column(table, summary->has_base ? "new never freed" : "never freed", true);
    table_column(table, "samples", true);
    table_column(table, "", false);
}

static void add_row(struct table *table, const struct summary *summary, enum histogram_kind kind,
                    const struct bin *bin, const char *bar)
{
    const char *unit = summary->metric->unit;
    struct label (*format)(int64_t, const char *) =
        summary->is_difference ? units_change : units_amount;
    table_cell(table, "%s", describe_bin(kind, bin).text);
    if (summary->has_base) {
        table_cell(table, "%s", describe_side(summary, bin->old).text);
        table_cell(table, "%s", describe_side(summary, bin->new).text);
    }
    table_cell(table, "%s%s", bin->few_samples ? "~" : "", format(bin->value, unit).text);
    if (!summary->is_difference)
        table_cell(table, "%s", units_share(bin->value, summary->total).text);
    if (summary->has_base) {
        table_cell(table, "%s", describe_side(summary, bin->old_uncollected).text);
        table_cell(table, "%s", describe_side(summary, bin->new_uncollected).text);
    } else {
        table_cell(table, "%s", format(bin->uncollected, unit).text);
    }
    table_cell(table, "%s", units_amount(bin->samples, "samples").text);
    table_cell(table, "%s", bar);
}

static bool print_histogram(const struct histograms *histograms, enum histogram_kind kind,
                            const struct bar_style *style, struct error *err)
{
    const struct histogram *histogram = &histograms->of[kind];
    struct table table = {0};
    add_columns(&table, &histograms->summary, kind);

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
    if (histograms.of[HISTOGRAM_SIZE].count == 0)
        return command_print_why_empty(session, &arguments->query, "No sampled block is selected.",
                                       err);
    for (int kind = 0; kind < HISTOGRAM_KINDS; kind++)
        if (!print_histogram(&histograms, kind, style, err))
            return false;
    printf("\n%s never freed   %s freed", style->uncollected, style->collected);
    if (histograms.summary.is_difference)
        printf("   %s a fall", style->negative);
    puts("   ~ too few samples to trust");
    puts("A block that was never freed counts with its age at the end of the run.");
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
    .description = "Splits the total that `top` shows for a recording or a memtrace trace by the "
                   "size of the blocks, and by how long they lived. A block that was never freed "
                   "counts with its age at the end of the run. With --base it shows both runs.",
    .example = "profview histogram app.ctf --metric allocated-bytes\n"
               "profview histogram app.ctf --at end --focus Cache",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options =
        OPTIONS_INPUT | OPTIONS_BASE | OPTIONS_JSON | (OPTIONS_QUERY & ~OPTIONS_LIMIT),
    .run = run_histogram,
};
