#include "cli/needs.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/arguments.h"
#include "query/pattern.h"
#include "read/formats.h"
#include "read/mame/cpu.h"

/* These commands hide libraries only under --user-code. The others always need to know whose code
 * is whose, or let the user switch. */
#define HIDE_WHEN_ASKED "top compare histogram timings print"

#define SERVES "it is for the page that --serve shows"
#define NOT_A_FILE "a running process is not a file that has a format"

enum relation {
    NEEDS,
    EXCLUDES,
};

/* A warning is enough where the answer is right without the option, and scripts are known to give
 * it. */
enum response {
    REFUSE,
    WARN,
};

static const struct rule {
    const char *commands; /* NULL for all that have the option */
    const char *option;
    enum relation relation;
    enum response response;
    const char *other;
    const char *reason;
} rules[] = {
    {NULL, "at", EXCLUDES, REFUSE, "snapshot", "each of them names the moment"},
    {NULL, "anywhere", NEEDS, REFUSE, "path", "it says where in a stack the path may start"},
    {NULL, "anywhere", EXCLUDES, WARN, "inverted",
     "an inverted path starts at the outermost frame; --focus keeps the stacks that have a name"},
    {NULL, "spark-total", NEEDS, REFUSE, "spark", "it says what the sparkline follows"},
    {NULL, "base-executable", NEEDS, REFUSE, "base", "it names the program of the older profile"},
    {HIDE_WHEN_ASKED, "library", NEEDS, WARN, "user-code",
     "it says what --user-code hides; --hide removes frames by itself"},
    {HIDE_WHEN_ASKED, "mine", NEEDS, WARN, "user-code", "it says what --user-code keeps"},
    {"histogram", "by", NEEDS, REFUSE, "path",
     "a histogram has bins and no rows, so --by only says what the keys of a path mean"},
    {"histogram", "inverted", NEEDS, REFUSE, "path",
     "a histogram has bins and no rows, so --inverted only says from which end a path is read"},
    {"holders", "processed", EXCLUDES, REFUSE, "pid", NOT_A_FILE},
    {"holders", FORMAT_OPTION, EXCLUDES, REFUSE, "pid", NOT_A_FILE},
    {"record", "address", NEEDS, REFUSE, "serve", SERVES},
    {"record", "port", NEEDS, REFUSE, "serve", SERVES},
    {"record", "allow-host", NEEDS, REFUSE, "serve", SERVES},
    {"record", "open", NEEDS, REFUSE, "serve", SERVES},
    {"record", "source-dir", NEEDS, REFUSE, "serve", SERVES},
};

static bool has_word(const char *words, const char *word)
{
    while (*words) {
        size_t size = strcspn(words, " ");
        if (size == strlen(word) && strncmp(words, word, size) == 0)
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

/* Whether an option is given, and asks for more than its default. */
static bool asks_for(const struct arguments *arguments, const char *name)
{
    const char *value = arguments_value(arguments, name);
    const struct query_option *option = query_option_named(name);
    if (!value || !option || !option->argument)
        return value != NULL;
    if (option->group == OPTIONS_BY)
        return arguments->query.by != BY_SITE;
    if (option->group == OPTIONS_SPARK)
        return arguments->query.spark > 0;
    return *value != '\0'; /* an empty value clears it */
}

static bool check_rule(const struct rule *rule, const struct arguments *arguments,
                       struct error *err)
{
    if (!asks_for(arguments, rule->option))
        return true;
    bool has_other = asks_for(arguments, rule->other);
    if (has_other == (rule->relation == NEEDS))
        return true;
    const char *verb = rule->relation == NEEDS ? "needs" : "does not go with";
    if (rule->response == REFUSE)
        return error_usage(err, "--%s %s --%s: %s", rule->option, verb, rule->other, rule->reason);
    command_warn("--%s is not used, because it %s --%s: %s", rule->option, verb, rule->other,
                 rule->reason);
    return true;
}

bool needs_check_arguments(const struct command *command, const struct arguments *arguments,
                           struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        bool applies = !rules[i].commands || has_word(rules[i].commands, command->name);
        if (applies && !check_rule(&rules[i], arguments, err))
            return false;
    }
    if (asks_for(arguments, "executable") && asks_for(arguments, "old-executable") &&
        asks_for(arguments, "new-executable"))
        return error_usage(err, "-e is for a side that has no program of its own, and both "
                                "--old-executable and --new-executable are given");
    /* The picture of a chart has a use for both, so an export checks this by its format. */
    return command == &export_command || query_check_one_end(&arguments->query, err);
}

/* A .p file or a core is not read as any format, but the option may well say what it holds. */
static bool check_format(const struct profile *profile, const char *format, struct error *err)
{
    if (!format || strcasecmp(format, profile->format) == 0)
        return true;
    const struct reader *reader = formats_find(format);
    if (reader && reader->is_processed)
        return true;
    return error_request(err,
                         "--" FORMAT_OPTION " %s does not apply: this .p file holds a %s profile "
                         "that was read already",
                         format, profile->format);
}

static bool check_cpu(const struct session *session, const char *name, struct error *err)
{
    if (!name)
        return true;
    const struct cpu *asked = mame_cpu_named(name, err);
    if (!asked)
        return false;
    const char *used = profile_property(session->profile, "cpu");
    if (!used)
        return error_request(err, "--cpu is for a MAME trace, and this is a %s profile",
                             session->profile->format);
    if (strcmp(used, asked->name) != 0)
        return error_request(err,
                             "--cpu %s does not apply: this .p file was read as %s already, so "
                             "process the trace again",
                             name, used);
    return true;
}

/* A pattern that drops or hides nothing leaves the answer right, but is most likely a slip. */
static bool warn_of_idle_patterns(const struct session *session, const char *option,
                                  const text_list *patterns, struct error *err)
{
    for (size_t i = 0; i < patterns->count; i++) {
        bool matches;
        if (!pattern_occurs(patterns->items[i], session->profile, &matches, err))
            return false;
        if (!matches && session->base &&
            !pattern_occurs(patterns->items[i], session->base, &matches, err))
            return false;
        if (!matches)
            command_warn("--%s %s changes nothing: it matches no function, symbol or file", option,
                         patterns->items[i]);
    }
    return true;
}

bool needs_check_session(const struct session *session, const struct arguments *arguments,
                         struct error *err)
{
    const struct session_options *options = &session->options;
    if (!check_format(session->profile, options->read.format, err))
        return false;
    if (!check_cpu(session, options->read.cpu, err))
        return false;

    const struct traits *traits = &session->profile->traits;
    if (options->main.executables.count > 0 && traits->watches_process && traits->has_holders)
        command_warn("%s is not used: a recording has its names already",
                     options->main.executables.items[0]);
    for (size_t i = 0; i < arguments->source_dirs.count; i++) {
        const char *folder = arguments->source_dirs.items[i];
        struct stat status;
        if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
            command_warn("--source-dir %s is not used: there is no such folder", folder);
    }

    if (!warn_of_idle_patterns(session, "ignore", &arguments->query.ignore, err) ||
        !warn_of_idle_patterns(session, "hide", &arguments->query.hide, err))
        return false;

    if (arguments->query.spark == 0)
        return true;
    const struct metric *metric = engine_metric(session->engine, &arguments->query, err);
    if (metric && metric->kind == METRIC_WHOLE_RUN)
        return error_request(err, "--spark needs values over time, and %s has none", metric->name);
    return metric != NULL;
}
