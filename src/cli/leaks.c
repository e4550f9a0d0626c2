/* profview leaks: the lines whose live bytes keep growing. */
#include <math.h>
#include <string.h>

#include "analysis/leaks.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/place.h"
#include "present/describe.h"

#define STACK_SHOWN 8
#define INDENT "   "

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
    putchar('\n');
}

/* The depth without the C frames at the outer end: the runtime's start-up, the same in all. */
static size_t depth_to_show(const struct suspect *suspect)
{
    size_t depth = suspect->depth;
    while (depth && suspect->stack[depth - 1].frame->flags & FRAME_FOREIGN)
        depth--;
    while (depth && !suspect->stack[depth - 1].position)
        depth--;
    return depth ? depth : suspect->depth;
}

static void print_stack(const struct suspect *suspect)
{
    size_t depth = depth_to_show(suspect);
    for (size_t i = 0; i < depth && i < STACK_SHOWN; i++) {
        fputs(i ? INDENT "from " : INDENT "  at ", stdout);
        place_print(suspect->stack[i].group, suspect->stack[i].function);
    }
    if (depth > STACK_SHOWN)
        printf(INDENT " and %zu more\n", depth - STACK_SHOWN);
}

static bool print_suspect(const struct profile *profile, const struct suspect *suspect, size_t rank,
                          struct error *err)
{
    struct buffer spark = {0};
    text_append_sparkline(&spark, suspect->spark, suspect->spark_count, text_locale_is_utf8());
    bool ok = !spark.failed || error_memory(err);
    if (ok) {
        printf("\n%zu. ", rank);
        place_print(suspect->group, suspect->group->function);
        print_growth(profile, suspect);
        printf(INDENT "%s\n", buffer_text(&spark));
        print_stack(suspect);
    }
    buffer_free(&spark);
    return ok;
}

static void print_heading(const struct leaks *leaks)
{
    if (leaks->undecided)
        printf("Undecided: %s.\n", describe_undecided(leaks->undecided));
    else if (!leaks->count)
        puts("No suspects: nothing keeps growing.");
    else if (leaks->available == 1)
        puts("1 line keeps growing:");
    else if (leaks->count == leaks->available)
        printf("%zu lines keep growing, worst first:\n", leaks->count);
    else
        printf("%zu lines keep growing; the worst %zu (--limit 0 shows all):\n", leaks->available,
               leaks->count);
}

static bool print_leaks(struct session *session, const struct arguments *arguments,
                        struct error *err)
{
    struct leaks leaks;
    if (!query_leaks(session->engine, &arguments->query, &leaks, err))
        return false;
    print_heading(&leaks);
    bool ok = true;
    for (size_t i = 0; ok && i < leaks.count; i++)
        ok = print_suspect(session->profile, &leaks.suspects[i], i + 1, err);
    leaks_free(&leaks);
    return ok;
}

static bool run_leaks(struct arguments *arguments, struct error *err)
{
    return command_report(arguments, report_leaks, print_leaks, err);
}

const struct command leaks_command = {
    .name = "leaks",
    .operands = "PROFILE",
    .summary = "rank what keeps growing",
    .description = "Lists the lines of your own code whose live bytes keep growing, worst first, "
                   "each with its growth, its rate, its history and its main stack. Start-up data, "
                   "full caches, sawteeth, spikes and sampling noise are left out. --from and --to "
                   "narrow the stretch of time that is judged.",
    .example = "profview leaks -e foo.exe spacetime-1234",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT | OPTIONS_JSON | OPTIONS_RANGE | OPTIONS_FILTER | OPTIONS_LIMIT,
    .run = run_leaks,
};
