/* profview check: memory budgets, for CI. */
#include <assert.h>
#include <math.h>

#include "analysis/budget.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/place.h"
#include "present/growth_words.h"

static bool parse_size(const struct arguments *arguments, enum budget_kind kind, int64_t *bytes,
                       struct error *err)
{
    const char *text = arguments_value(arguments, budget_names[kind]);
    if (text && !units_parse_bytes(text, bytes))
        return error_usage(err, "--%s takes a size such as 200MB, not '%s'", budget_names[kind],
                           text);
    return true;
}

/* An amount is in the unit of the metric, so this needs the profile. */
static bool parse_increase(struct engine *engine, const struct arguments *arguments,
                           struct budgets *budgets, struct error *err)
{
    static const char *const examples[] = {
        [QUANTITY_COUNT] = "a count such as 1000",
        [QUANTITY_BYTES] = "a size such as 200MB",
        [QUANTITY_BYTE_SECONDS] = "an amount such as 200MB*s",
        [QUANTITY_MICROSECONDS] = "a time such as 5ms",
        [QUANTITY_SECONDS] = "a number of seconds",
        [QUANTITY_CPU_SECONDS] = "a number of seconds",
    };
    const char *text = arguments_value(arguments, budget_names[BUDGET_INCREASE]);
    if (!text || units_parse_percent(text, &budgets->increase_percent))
        return true;
    const struct metric *metric = engine_metric(engine, &arguments->query, err);
    if (!metric)
        return false;
    if (!units_parse_amount(text, metric->unit, &budgets->increase))
        return error_usage(err, "--max-increase takes a share such as 5%% or %s, not '%s', for %s",
                           examples[units_quantity(metric->unit)], text, metric->name);
    return true;
}

static bool parse_budgets(const struct arguments *arguments, struct budgets *budgets,
                          struct error *err)
{
    *budgets = (struct budgets){NO_BUDGET, NO_BUDGET, NO_BUDGET, false, NO_BUDGET, NO_BUDGET};
    budgets->no_leaks = arguments_value(arguments, budget_names[BUDGET_LEAKS]);
    const char *increase = arguments_value(arguments, budget_names[BUDGET_INCREASE]);
    if (!increase != !arguments->session.base.path)
        return error_usage(err, "--base and --max-increase go together");
    if (!parse_size(arguments, BUDGET_PEAK, &budgets->peak, err) ||
        !parse_size(arguments, BUDGET_ALLOCATED, &budgets->allocated, err) ||
        !parse_size(arguments, BUDGET_RESIDENT, &budgets->resident, err))
        return false;
    if (increase)
        return true;
    const char *metric = arguments->query.metric;
    bool limits_holders =
        metric && metric_role_named(metric) == ROLE_HELD_BYTES && budgets->peak != NO_BUDGET;
    if ((metric && !limits_holders) || arguments->query.at.kind != MOMENT_DEFAULT)
        return error_usage(err, "--metric, --at and --snapshot apply only to --max-increase, "
                                "but --max-peak takes --metric held-bytes");
    bool has_size = budgets->peak != NO_BUDGET || budgets->allocated != NO_BUDGET ||
                    budgets->resident != NO_BUDGET;
    if (!budgets->no_leaks && !has_size)
        return error_usage(err,
                           "give a budget: --max-peak, --max-allocated, --max-rss, --no-leaks, "
                           "or --base with --max-increase");
    bool heeds_filters =
        budgets->no_leaks || budgets->peak != NO_BUDGET || budgets->allocated != NO_BUDGET;
    const char *filter = arguments_first_in_group(arguments, OPTIONS_FILTER);
    if (filter && !heeds_filters)
        return error_usage(err,
                           "--%s does not apply to --max-rss, which is the size of the whole "
                           "process: use --max-peak to limit a part of the program",
                           filter);
    return true;
}

static void print_measure(const struct profile *profile, const struct verdict *verdict)
{
    const char *unit = verdict->unit;
    text_print(stdout, verdict->name);
    const char *moment = describe_moment_kind(verdict->moment);
    if (moment)
        printf(" at the %s", moment);
    if (verdict->kind == BUDGET_INCREASE)
        printf(" went from %s to %s: %s", units_amount(verdict->old, unit).text,
               units_amount(verdict->old + verdict->value, unit).text,
               units_change(verdict->value, unit).text);
    else
        printf(": %s", units_amount(verdict->value, unit).text);
    if (verdict->old)
        printf(" (%s)", units_share(verdict->value, verdict->old).text);
    if (verdict->error > 0)
        printf(" with a standard error of %s",
               units_amount(llround(fmin(verdict->error, 0x1p62)), unit).text);
    if (verdict->value > verdict->limit)
        printf(", %s over", units_amount(verdict->value - verdict->limit, unit).text);
    else
        fputs(", within", stdout);
    printf(" the budget of %s", units_amount(verdict->limit, unit).text);
    if (!verdict_is_within_noise(verdict)) {
        putchar('\n');
        return;
    }
    puts(verdict->value > verdict->limit ? " but within the noise" : "");
    printf(
        "      The budget is finer than this trace can resolve: chance can move the value by %s.\n",
        units_amount(verdict->noise, unit).text);
    printf("      Only a larger excess fails. A higher %s narrows the noise.\n",
           describe_rate_option(profile));
}

static void print_leak_verdict(const struct profile *profile, const struct verdict *verdict)
{
    if (verdict->is_exceeded)
        printf("%s leaked; `profview leaks` shows the stacks\n",
               units_amount(verdict->value, "bytes").text);
    else
        printf("nothing keeps growing by %s or more%s\n",
               units_amount(verdict->smallest_visible, "bytes").text,
               profile->traits.watches_process ? ""
                                               : "; memory outside the OCaml heap is not seen");
}

static void print_parts(const struct footprint *footprint)
{
    const struct footprint_point *largest = &footprint->points[footprint->largest];
    for (enum footprint_part part = 0; part < FOOTPRINT_PARTS; part++)
        if (footprint->knows[part])
            printf("%16s  %s\n", units_amount(largest->parts[part], "bytes").text,
                   describe_footprint_part(footprint, part));
}

static const char *whose(const struct verdict *verdict)
{
    return verdict->concerns_base ? "in the base, " : "";
}

static void print_verdict(const struct profile *profile, const struct verdict *verdict)
{
    const char *mark = "ok";
    if (verdict->is_exceeded)
        mark = "FAIL";
    else if (verdict->undecided)
        mark = "?";
    printf("%-5s --%s: ", mark, budget_names[verdict->kind]);
    if (verdict->undecided)
        printf("%s%s\n", whose(verdict), describe_undecided(verdict->undecided));
    else if (verdict->kind == BUDGET_LEAKS)
        print_leak_verdict(profile, verdict);
    else
        print_measure(profile, verdict);
    if (verdict->kind == BUDGET_RESIDENT && verdict->is_exceeded)
        print_parts(&verdict->footprint);
    for (size_t i = 0; i < verdict->blame_count; i++) {
        const struct blame *blame = &verdict->blamed[i];
        printf("%16s  ", units_amount(blame->value, verdict->unit).text);
        place_print(blame->group, blame->group->function);
    }
    if (verdict->more_count > 0)
        printf("%16s  in %zu more\n", units_amount(verdict->more_value, verdict->unit).text,
               verdict->more_count);
}

/* A budget that cannot be judged is a failure: CI must not pass for want of evidence. */
static bool conclude(const struct verdicts *verdicts, struct error *err)
{
    if (verdicts_pass(verdicts))
        return true;
    size_t exceeded = 0;
    const struct verdict *undecided = NULL;
    for (size_t i = 0; i < verdicts->count; i++) {
        exceeded += verdicts->items[i].is_exceeded;
        if (verdicts->items[i].undecided)
            undecided = &verdicts->items[i];
    }
    if (exceeded) {
        error_format(err, ERROR_BUDGET, "%zu of %zu checks failed", exceeded, verdicts->count);
        return false;
    }
    assert(undecided);
    return error_set(err, "cannot check --%s: %s%s", budget_names[undecided->kind],
                     whose(undecided), describe_undecided(undecided->undecided));
}

static bool check_session(struct session *session, const struct arguments *arguments,
                          const struct budgets *budgets, struct error *err)
{
    struct verdicts verdicts;
    if (!query_budgets(session->engine, &arguments->query, budgets, &verdicts, err))
        return false;
    bool ok = true;
    if (arguments->json)
        ok = command_print_json(report_check(&verdicts, err), err);
    else
        for (size_t i = 0; i < verdicts.count; i++)
            print_verdict(session->profile, &verdicts.items[i]);
    if (ok)
        ok = conclude(&verdicts, err);
    verdicts_free(&verdicts);
    fflush(stdout); /* in a CI log, the error line comes last */
    return ok;
}

static bool run_check(struct arguments *arguments, struct error *err)
{
    struct budgets budgets;
    if (!parse_budgets(arguments, &budgets, err))
        return false;
    struct session *session = command_open(arguments, err);
    if (!session)
        return false;
    bool ok = parse_increase(session->engine, arguments, &budgets, err) &&
              check_session(session, arguments, &budgets, err);
    session_close(session);
    return ok;
}

static const struct command_option options[] = {
    {"max-peak", 0, "SIZE", "fail if more than this is live at any moment, such as 200MB"},
    {"max-allocated", 0, "SIZE", "fail if more than this is allocated over the whole run"},
    {"max-rss", 0, "SIZE",
     "fail if a recorded process ever has more than this in RAM; filters do not change that size"},
    {"no-leaks", 0, NULL, "fail if `profview leaks` finds a leak"},
    {"max-increase", 0, "AMOUNT",
     "fail if the metric is more than this above that of --base, such as 5% or 10MB"},
    {0},
};

const struct command check_command = {
    .name = "check",
    .operands = "PROFILE",
    .summary = "enforce memory budgets in CI",
    .description =
        "Checks a profile against each budget that you give, counting only what the filters "
        "select. If a budget is exceeded, it prints the code that is most to blame and exits with "
        "status 3. An estimate fails only if it is further over the budget than sampling noise can "
        "explain. If the profile cannot decide a budget, it says why and exits with status 1.",
    .example = "profview check trace.ctf --max-peak 200MB --no-leaks\n"
               "profview check new.ctf --base old.ctf --max-increase 5%",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT | OPTIONS_BASE | OPTIONS_JSON | OPTIONS_METRIC |
                      OPTIONS_MOMENT | OPTIONS_FILTER,
    .options = options,
    .run = run_check,
};
