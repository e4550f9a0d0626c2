#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/table.h"
#include "present/describe.h"

#define SPARK_WIDTH 40

static void add_fact(struct table *table, const char *key)
{
    char label[48];
    snprintf(label, sizeof label, "%s", key);
    for (char *joint = label; (joint = strchr(joint, '_'));)
        *joint = ' ';
    table_cell(table, "%s", label);
}

static bool print_facts(const struct session *session, struct error *err)
{
    const struct profile *profile = session->profile;
    const char *clock = profile->time_unit;
    struct table table = {0};
    table_column(&table, NULL, false);
    table_column(&table, NULL, false);
    add_fact(&table, "profile");
    table_cell(&table, "%s", session->name);
    add_fact(&table, "format");
    table_cell(&table, "%s%s%s", profile->format, profile->complete ? "" : ", incomplete",
               profile->sample_rate ? " (sampled: all values are estimates)" : "");
    add_fact(&table, "duration");
    const char *note = units_quantity(clock) == QUANTITY_CPU_SECONDS ? " of CPU time" : "";
    table_cell(&table, "%s%s", describe_time(profile, profile->duration).text, note);
    if (profile->traits.takes_snapshots) {
        add_fact(&table, "snapshots");
        table_cell(&table, "%zu", profile->snapshots.count);
    }
    int64_t peak;
    double peak_time;
    if (profile_peak(profile, &peak, &peak_time)) {
        add_fact(&table, "peak");
        table_cell(&table, "%s live at %s", units_amount(peak, profile->metrics[0].unit).text,
                   units_time(peak_time, clock).text);
    }
    for (size_t i = 0; i < profile->properties.count; i++) {
        add_fact(&table, profile->properties.items[i].key);
        table_cell(&table, "%s", profile->properties.items[i].value);
    }
    return table_print(&table, err);
}

/* Each character shows the highest of the values that it covers, so that no spike is lost. */
static void add_sparkline(struct table *table, const int64_t *values, size_t count)
{
    int64_t highest[SPARK_WIDTH] = {0};
    size_t width = count < SPARK_WIDTH ? count : SPARK_WIDTH;
    for (size_t i = 0; i < count; i++)
        if (values[i] > highest[i * width / count])
            highest[i * width / count] = values[i];
    struct buffer line = {0};
    text_append_sparkline(&line, highest, width, text_locale_is_utf8());
    table_cell(table, "%s", buffer_text(&line));
    table->cells.failed |= line.failed;
    buffer_free(&line);
}

static bool print_totals(const struct profile *profile, struct error *err)
{
    struct table table = {0};
    table_column(&table, "metric", false);
    table_column(&table, "at the end", true);
    table_column(&table, profile->snapshots.count ? "over time" : "", false);
    for (const struct metric *metric = profile->metrics;
         metric < profile->metrics + profile->metric_count; metric++) {
        table_cell(&table, "%s", metric->name);
        table_cell(&table, "%s", units_amount(metric->final, metric->unit).text);
        add_sparkline(&table, metric->totals,
                      metric->kind == METRIC_WHOLE_RUN ? 0 : profile->snapshots.count);
    }
    const struct counter *heap = profile_counter_in_role(profile, COUNTER_HEAP_SIZE);
    if (heap && heap->values.count) {
        table_cell(&table, "(heap size)");
        table_cell(&table, "%s",
                   units_amount(heap->values.items[heap->values.count - 1], heap->unit).text);
        add_sparkline(&table, heap->values.items, heap->values.count);
    }
    putchar('\n');
    return table_print(&table, err);
}

static bool print_events(const struct profile *profile, struct error *err)
{
    if (!profile->events.count)
        return true;
    struct table table = {0};
    table_column(&table, "time", true);
    table_column(&table, "event", false);
    for (size_t i = 0; i < profile->events.count; i++) {
        table_cell(&table, "%s",
                   units_time(profile->events.items[i].time, profile->time_unit).text);
        table_cell(&table, "%s", profile->events.items[i].name);
    }
    putchar('\n');
    return table_print(&table, err);
}

static bool print_info(struct session *session, const struct arguments *arguments,
                       struct error *err)
{
    (void)arguments;
    if (!print_facts(session, err))
        return false;
    if (!print_totals(session->profile, err))
        return false;
    return print_events(session->profile, err);
}

static bool run_info(struct arguments *arguments, struct error *err)
{
    return command_report(arguments, report_info, print_info, err);
}

const struct command info_command = {
    .name = "info",
    .operands = "PROFILE",
    .summary = "say what a profile is: totals, peak, events",
    .description = "Prints a profile's format, duration and peak, what it says about the program, "
                   "its metrics with their totals, and its events. The JSON also has the totals "
                   "and the GC figures at each snapshot.",
    .example = "profview info spacetime-1234\nprofview info --json trace.ctf",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_SOURCES | OPTIONS_INPUT | OPTIONS_JSON,
    .run = run_info,
};
