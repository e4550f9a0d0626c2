#include "cli/arguments.h"

#include <assert.h>
#include <getopt.h>
#include <string.h>

#include "cli/needs.h"
#include "cli/suggest.h"

#define FIRST_LONG_CODE 256

static const struct {
    unsigned group; /* 0 for every command */
    struct command_option option;
} shared[] = {
    {OPTIONS_INPUT,
     {"executable", 'e', "PATH",
      "take function names from this program or symbol list; repeatable"}},
    {OPTIONS_INPUT, {"processed", 'p', NULL, "refuse the profile unless it is a .p file"}},
    {OPTIONS_INPUT,
     {FORMAT_OPTION, 0, "NAME",
      "read the profile as this format, whatever it looks like; the formats are"}},
    {OPTIONS_INPUT,
     {"cpu", 0, "NAME",
      "read a MAME trace as this processor's (default: guess from its instructions)"}},
    {OPTIONS_INPUT, {"no-cache", 0, NULL, "neither use nor keep an automatic cache"}},
    {OPTIONS_BASE,
     {"base", 0, "OLD", "compare with this older profile: its values are subtracted"}},
    {OPTIONS_BASE,
     {"base-executable", 0, "PATH",
      "take the older profile's names from this program (default: the program of -e)"}},
    {OPTIONS_SOURCES | OPTIONS_OWNER,
     {"source-dir", 0, "DIR",
      "look for your project and its source files here (default: .); repeatable"}},
    {OPTIONS_JSON, {"json", 0, NULL, "print the result as JSON"}},
    {0, {"help", 'h', NULL, "print this help"}},
};

static size_t find_option(const struct option_list *options, const char *name)
{
    size_t index = 0;
    while (index < options->count && strcmp(options->items[index].name, name) != 0)
        index++;
    return index;
}

/* A command's own option takes the place of a shared one of the same name. */
static void offer(struct option_list *options, struct command_option option)
{
    if (find_option(options, option.name) < options->count)
        return;
    assert(options->count < OPTION_LIMIT);
    options->items[options->count++] = option;
}

void arguments_list_options(const struct command *command, struct option_list *options)
{
    options->count = 0;
    for (const struct command_option *own = command->options; own && own->name; own++)
        offer(options, *own);
    options->first_query = options->count;
    for (const struct query_option *option = query_options;
         option < query_options + query_option_count; option++)
        if (option->group & command->shared_options)
            offer(options, (struct command_option){option->name,
                                                   strcmp(option->name, "inverted") == 0 ? 'i' : 0,
                                                   option->argument, option->help});
    options->end_query = options->count;
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (!shared[i].group || shared[i].group & command->shared_options)
            offer(options, shared[i].option);
}

const char *arguments_value(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->given.count; i-- > 0;)
        if (strcmp(arguments->given.items[i].name, name) == 0)
            return arguments->given.items[i].value;
    return NULL;
}

const char *arguments_first_in_group(const struct arguments *arguments, unsigned groups)
{
    for (size_t i = 0; i < arguments->given.count; i++) {
        const struct query_option *option = query_option_named(arguments->given.items[i].name);
        if (option && (option->group & groups))
            return option->name;
    }
    return NULL;
}

struct getopt_tables {
    struct option longs[OPTION_LIMIT + 1];
    char letters[2 * OPTION_LIMIT + 2];
};

static void describe_to_getopt(const struct option_list *options, struct getopt_tables *tables)
{
    char *letter = tables->letters;
    *letter++ = ':';
    for (size_t i = 0; i < options->count; i++) {
        const struct command_option *option = &options->items[i];
        tables->longs[i] =
            (struct option){option->name, option->argument ? required_argument : no_argument, NULL,
                            FIRST_LONG_CODE + (int)i};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->argument)
            *letter++ = ':';
    }
}

static size_t index_of_code(const struct option_list *options, int code)
{
    if (code >= FIRST_LONG_CODE)
        return code - FIRST_LONG_CODE;
    size_t index = 0;
    while (index < options->count && (!code || options->items[index].letter != code))
        index++;
    return index;
}

static bool refuse_option(const struct option_list *options, const char *word, struct error *err)
{
    size_t index = index_of_code(options, optopt);
    if (index < options->count) {
        const struct command_option *option = &options->items[index];
        return option->argument
                   ? error_usage(err, "--%s needs a value: %s", option->name, option->argument)
                   : error_usage(err, "--%s takes no value", option->name);
    }
    if (optopt)
        return error_usage(err, "there is no option -%c", optopt);
    struct suggestion suggestion = suggestion_for(word + strspn(word, "-"));
    for (size_t i = 0; i < options->count; i++)
        suggestion_consider(&suggestion, options->items[i].name);
    return suggestion.best ? error_usage(err, "there is no option %s; did you mean --%s?", word,
                                         suggestion.best)
                           : error_usage(err, "there is no option %s", word);
}

static bool take_option(struct arguments *arguments, const struct option_list *options,
                        size_t index, struct error *err)
{
    const struct command_option *option = &options->items[index];
    struct given_option given = {option->name, option->argument ? optarg : ""};
    if (!array_push(&arguments->given, given))
        return error_memory(err);
    if (index < options->first_query || index >= options->end_query ||
        query_set(&arguments->query, given.name, given.value, err))
        return true;
    return err->kind == ERROR_USAGE && error_usage(err, "--%s", err->message);
}

static bool collect(const struct arguments *arguments, const char *name, text_list *values,
                    struct path_list *list)
{
    for (size_t i = 0; i < arguments->given.count; i++)
        if (strcmp(arguments->given.items[i].name, name) == 0 &&
            !array_push(values, arguments->given.items[i].value))
            return false;
    *list = (struct path_list){values->items, values->count};
    return true;
}

static bool describe_session(struct arguments *arguments, struct error *err)
{
    struct session_options *session = &arguments->session;
    *session = (struct session_options){
        .main.path = arguments->operand_count ? arguments->operands[0] : NULL,
        .base.path = arguments_value(arguments, "base"),
        .read.format = arguments_value(arguments, FORMAT_OPTION),
        .read.cpu = arguments_value(arguments, "cpu"),
        .processed = arguments_value(arguments, "processed"),
        .no_cache = arguments_value(arguments, "no-cache"),
        .show_progress = true,
    };
    arguments->json = arguments_value(arguments, "json");
    if (!collect(arguments, "executable", &arguments->executables, &session->main.executables) ||
        !collect(arguments, "base-executable", &arguments->base_executables,
                 &session->base.executables) ||
        !collect(arguments, "source-dir", &arguments->source_dirs, &session->source_dirs))
        return error_memory(err);
    if (!session->base.executables.count)
        session->base.executables = session->main.executables;
    return true;
}

static bool check_operands(const struct arguments *arguments, const struct command *command,
                           struct error *err)
{
    if (arguments->operand_count < command->least_operands)
        return error_usage(err, "%s needs %s", command->name, command->operands);
    if (arguments->operand_count > command->most_operands)
        return error_usage(err, "'%s' is one argument too many",
                           arguments->operands[command->most_operands]);
    return true;
}

bool arguments_parse(struct arguments *arguments, const struct command *command, int count,
                     char **words, struct error *err)
{
    struct option_list options;
    struct getopt_tables tables = {0};
    *arguments = (struct arguments){0};
    query_init(&arguments->query);
    arguments_list_options(command, &options);
    describe_to_getopt(&options, &tables);
    for (int code; (code = getopt_long(count, words, tables.letters, tables.longs, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return refuse_option(&options, words[optind - 1], err);
        if (!take_option(arguments, &options, index_of_code(&options, code), err))
            return false;
    }
    arguments->operands = words + optind;
    arguments->operand_count = count - optind;
    if (arguments_value(arguments, "help"))
        return true;
    return check_operands(arguments, command, err) &&
           needs_check_arguments(command, arguments, err) && describe_session(arguments, err);
}

void arguments_free(struct arguments *arguments)
{
    query_free(&arguments->query);
    array_free(&arguments->given);
    array_free(&arguments->executables);
    array_free(&arguments->base_executables);
    array_free(&arguments->source_dirs);
}
