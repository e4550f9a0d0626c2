#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/table.h"
#include "present/chart_rules.h"
#include "present/growth_words.h"
#include "present/notes.h"

#define SPARK_WIDTH 40

static void add_fact(struct table *table, const char *key)
{
    char label[48];
    snprintf(label, sizeof label, "%s", key);
    for (char *joint = label; (joint = strchr(joint, '_'));)
        *joint = ' ';
    table_cell(table, "%s", label);
}

static const char *describe_sampling(const struct profile *profile)
{
    if (profile->sample_rate == 0)
        return "";
    if (profile->traits.has_holders)
        return " (sampled: all values but those of holders are estimates)";
    return " (sampled: all values are estimates)";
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
               describe_sampling(profile));
    add_fact(&table, "duration");
    const char *note = units_quantity(clock) == QUANTITY_CPU_SECONDS ? " of CPU time" : "";
    table_cell(&table, "%s%s", describe_time(profile, profile->duration).text, note);
    if (profile->traits.takes_snapshots) {
        add_fact(&table, "snapshots");
        table_cell(&table, "%zu", profile->snapshots.count);
    }
    int64_t peak;
    double peak_time;
    bool has_only_size = profile->traits.watches_process && !profile->traits.has_blocks;
    if (!has_only_size && profile_peak(profile, &peak, &peak_time)) {
        add_fact(&table, "peak");
        table_cell(&table, "%s %s at %s", units_amount(peak, profile->metrics[0].unit).text,
                   metric_is_of_holders(&profile->metrics[0]) ? "held" : "live",
                   units_time(peak_time, clock).text);
    }
    const struct counter *size = profile_counter_in_role(profile, COUNTER_RESIDENT_PEAK);
    if (size && size->values.count) {
        add_fact(&table, "peak size");
        table_cell(&table, "%s resident",
                   units_amount(size->values.items[size->values.count - 1], size->unit).text);
    }
    for (size_t i = 0; i < profile->properties.count; i++) {
        const struct property *property = &profile->properties.items[i];
        add_fact(&table, property->key);
        if (strcmp(property->key, PROPERTY_DOMAINS) == 0)
            table_cell(&table, "%s", describe_domains(profile).text);
        else
            table_cell(&table, "%s", property->value);
    }
    return table_print(&table, err);
}

/* `values` has one for each of the first `count` snapshots. The scale reaches at least `top`. */
static void add_sparkline(struct table *table, const struct profile *profile, const int64_t *values,
                          size_t count, int64_t top)
{
    int64_t highest[SPARK_WIDTH];
    size_t width = count < 2 ? count : SPARK_WIDTH;
    chart_even_steps(profile, values, count, highest, width);
    struct buffer line = {0};
    text_append_sparkline_up_to(&line, highest, width, top, text_locale_is_utf8());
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
        bool is_known = profile_knows(profile, metric);
        table_cell(&table, "%s",
                   is_known ? units_amount(metric->final, metric->unit).text : "unknown");
        add_sparkline(&table, profile, metric->totals,
                      metric->kind == METRIC_WHOLE_RUN ? 0 : profile->snapshots.count, 0);
    }
    for (size_t i = 0; i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        bool is_heap = counter->role == COUNTER_HEAP_SIZE;
        bool is_work = units_quantity(counter->unit) != QUANTITY_BYTES;
        if (!counter->values.count || !(is_heap || (is_work && profile->traits.watches_process)))
            continue;
        const int64_t *values = counter->values.items;
        table_cell(&table, "(%s)", is_heap ? "heap size" : counter->name);
        table_cell(&table, "%s",
                   units_amount(values[counter->values.count - 1], counter->unit).text);
        add_sparkline(&table, profile, values, counter->values.count, 0);
    }
    putchar('\n');
    return table_print(&table, err);
}

static void add_footprint_row(struct table *table, const struct profile *profile,
                              const struct footprint *footprint, const char *name,
                              const int64_t *values, int64_t top)
{
    table_cell(table, "%s", name);
    table_cell(table, "%s", units_amount(values[footprint->largest], "bytes").text);
    table_cell(table, "%s", units_amount(values[footprint->count - 1], "bytes").text);
    add_sparkline(table, profile, values, footprint->count, top);
}

/* All its sparklines have one scale. */
static bool print_footprint_table(const struct profile *profile, const struct footprint *footprint,
                                  struct error *err)
{
    int64_t *values = array_new(footprint->count, sizeof *values);
    if (!values)
        return error_memory(err);
    struct table table = {0};
    table_column(&table, "where the memory is", false);
    table_column(&table, "at its largest", true);
    table_column(&table, "at the end", true);
    table_column(&table, "over time", false);

    int64_t top = footprint->points[footprint->largest].resident;
    for (size_t i = 0; i < footprint->count; i++)
        values[i] = footprint->points[i].resident;
    add_footprint_row(&table, profile, footprint, "resident size", values, top);
    for (enum footprint_part part = 0; part < FOOTPRINT_PARTS; part++) {
        if (!footprint->knows[part])
            continue;
        for (size_t i = 0; i < footprint->count; i++)
            values[i] = footprint->points[i].parts[part];
        struct sentence name = {""};
        sentence_append(&name, "  %s", describe_footprint_part(footprint, part));
        add_footprint_row(&table, profile, footprint, name.text, values, top);
    }
    free(values);
    putchar('\n');
    return table_print(&table, err);
}

static bool print_footprint(const struct profile *profile, struct error *err)
{
    if (!footprint_is_known(profile))
        return true;
    struct footprint footprint;
    if (!footprint_make(&footprint, profile, err))
        return false;
    bool ok = print_footprint_table(profile, &footprint, err);
    struct sentence caveat = describe_footprint_caveat(&footprint);
    if (ok && caveat.text[0])
        command_print_paragraph(caveat.text);
    footprint_free(&footprint);
    return ok;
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
    if (!print_footprint(session->profile, err))
        return false;
    if (!print_totals(session->profile, err))
        return false;
    if (!print_events(session->profile, err))
        return false;
    const char *warning = note_on_callers(session->profile);
    if (warning) {
        putchar('\n');
        command_print_paragraph(warning);
    }
    return true;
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
                   "its metrics with their totals, and its events. For a recording it splits the "
                   "size of the process into OCaml's heap, native memory and the rest. The JSON "
                   "also has the totals and the GC figures at each snapshot.",
    .example = "profview info spacetime-1234\nprofview info --json trace.ctf",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_SOURCES | OPTIONS_INPUT | OPTIONS_JSON,
    .run = run_info,
};
