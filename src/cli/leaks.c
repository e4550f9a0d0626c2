/* profview leaks: the verdict, and the lines whose live bytes keep growing. */
#include <math.h>
#include <string.h>

#include "analysis/leaks.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/place.h"
#include "present/folding.h"
#include "present/holder_words.h"
#include "present/leak_words.h"

#define ROWS_SHOWN 10
#define INDENT "   "

/* Prints nothing for an empty text. */
static void print_line(const char *indent, const char *text)
{
    if (!text[0])
        return;
    fputs(indent, stdout);
    text_print(stdout, text);
    putchar('\n');
}

static void print_growth(const struct profile *profile, const struct suspect *suspect)
{
    printf(INDENT "%s from %s to %s", units_change(suspect->growth_bytes, "bytes").text,
           units_time(suspect->from_time, profile->time_unit).text,
           units_time(suspect->to_time, profile->time_unit).text);
    bool is_cpu_time = units_quantity(profile->time_unit) == QUANTITY_CPU_SECONDS;
    const char *second = is_cpu_time ? "CPU second" : "second";
    if (suspect->bytes_per_second >= 10)
        printf(", %s a %s", units_amount(llround(suspect->bytes_per_second), "bytes").text, second);
    else if (suspect->bytes_per_second > 0)
        printf(", %.2g B a %s", suspect->bytes_per_second, second);
    printf("; %s\n", describe_suspect(suspect).text);
}

/* Returns whether any frame was left out. */
static bool print_stack(const struct suspect *suspect, bool whole)
{
    bool is_shortened = false;
    struct stack_row row = {0};
    for (size_t count = 0; folding_next(suspect, whole, &row); count++) {
        if (count == ROWS_SHOWN && !whole) {
            printf(INDENT " and %zu more frame%s\n", suspect->depth - row.first,
                   suspect->depth - row.first == 1 ? "" : "s");
            return true;
        }
        fputs(count ? INDENT "from " : INDENT "  at ", stdout);
        if (row.count > 1) {
            putchar('(');
            text_print(stdout, folding_describe(suspect, row).text);
            puts(")");
            is_shortened = true;
        } else {
            const struct stack_entry *entry = &suspect->stack[row.first].entry;
            place_print(entry->group, entry->function);
        }
    }
    return is_shortened;
}

static bool print_suspects(const struct profile *profile, const struct leaks *leaks, bool whole,
                           struct error *err)
{
    bool is_shortened = false;
    for (size_t i = 0; i < leaks->count; i++) {
        const struct suspect *suspect = &leaks->suspects[i];
        struct buffer spark = {0};
        text_append_sparkline(&spark, suspect->spark, suspect->spark_count, text_locale_is_utf8());
        if (spark.failed) {
            buffer_free(&spark);
            return error_memory(err);
        }
        printf("\n%zu. ", i + 1);
        const struct group *group = suspect->group;
        bool is_root = suspect->metric->role == ROLE_HELD_BYTES;
        if (is_root)
            print_line("", describe_holder(group->name, group->file, group->line).text);
        else
            place_print(group, group->function);
        print_growth(profile, suspect);
        print_line(INDENT, describe_keepers(suspect).text);
        printf(INDENT "%s\n", buffer_text(&spark));
        buffer_free(&spark);
        if (!is_root)
            is_shortened |= print_stack(suspect, whole);
    }
    putchar('\n');
    if (leaks->count < leaks->available)
        printf("These are the worst %zu of %zu, and the rest grew by %s; --limit 0 shows all.\n",
               leaks->count, leaks->available, units_amount(leaks_rest_bytes(leaks), "bytes").text);
    if (is_shortened)
        puts("--whole-stacks prints every frame.");
    return true;
}

static bool print_leaks(struct session *session, const struct arguments *arguments,
                        struct error *err)
{
    const struct query *query = &arguments->query;
    struct leaks leaks;
    if (!query_leaks(session->engine, query, &leaks, err))
        return false;
    struct leak_words words;
    describe_leaks(session->profile, &leaks, &words);
    printf("%s.\n", words.headline.text);
    command_print_paragraph(words.process.text);
    command_print_paragraph(words.summary.text);
    bool ok = print_suspects(session->profile, &leaks, query->whole_stacks, err);
    leaks_free(&leaks);
    if (!ok)
        return false;

    for (size_t i = 0; i < words.note_count; i++)
        command_print_paragraph(words.notes[i].text);
    struct buffer rule = {0};
    project_describe(&session->project, query, &rule);
    if (rule.failed)
        ok = error_memory(err);
    else
        command_print_paragraph(rule.data);
    buffer_free(&rule);
    return ok;
}

static bool run_leaks(struct arguments *arguments, struct error *err)
{
    return command_report(arguments, report_leaks, print_leaks, err);
}

const struct command leaks_command = {
    .name = "leaks",
    .operands = "PROFILE",
    .summary = "say whether memory leaks, and where",
    .description =
        "Says whether the program leaks, with a verdict of leak, clean or undecided. It lists the "
        "lines of your own code whose live memory keeps growing, worst first, each with its growth "
        "and its main stack. It does not accuse start-up data, full caches, memory that rises and "
        "falls, garbage or sampling noise. For a recording it also judges native memory, says what "
        "the growth of the process is made of, and names what holds each suspect. If the profile "
        "has only heap snapshots, it names the holders that grow. --from and --to choose the "
        "stretch of time that is judged.",
    .example = "profview leaks app.4100.profview\n"
               "profview leaks -e foo.exe spacetime-1234",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT | OPTIONS_JSON | OPTIONS_RANGE | OPTIONS_FILTER |
                      OPTIONS_LIMIT | OPTIONS_STACKS,
    .run = run_leaks,
};
