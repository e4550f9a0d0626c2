/* The table of commands, and the one place where an error becomes an exit status. */
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>

#include "base/system.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/suggest.h"
#include "config.h"
#include "present/activities.h"

static const struct command *const commands[] = {
    &demo_command,  &serve_command,     &view_command,    &info_command,
    &top_command,   &leaks_command,     &holders_command, &compare_command,
    &check_command, &histogram_command, &timings_command, &process_command,
    &print_command, &export_command,    &sql_command,     &record_command,
};

static const struct command *find_command(const char *name, struct error *err)
{
    struct suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcasecmp(commands[i]->name, name) == 0)
            return commands[i];
        suggestion_consider(&suggestion, commands[i]->name);
    }
    if (suggestion.best)
        error_usage(err, "there is no command '%s'; did you mean '%s'?", name, suggestion.best);
    else
        error_usage(err, "there is no command '%s'; `profview --help` lists them", name);
    return NULL;
}

static bool run_command(const struct command *command, int count, char **words,
                        struct process *process, struct error *err)
{
    error_set_activity(activity_named(command->name));
    struct arguments arguments;
    bool ok = arguments_parse(&arguments, command, count, words, err);
    arguments.process = process;
    if (!ok && err->kind == ERROR_USAGE && !text_ends_with(err->message, "?"))
        error_usage(err, "%s (see `profview %s --help`)", err->message, command->name);
    else if (ok && arguments_value(&arguments, "help"))
        help_print_command(command);
    else if (ok)
        ok = command->run(&arguments, err);
    arguments_free(&arguments);
    return ok;
}

static bool run(int count, char **words, struct process *process, struct error *err)
{
    if (count < 1) {
        help_print_overview(commands, COUNT_OF(commands));
        return error_usage(err, "no command was given");
    }
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0)
        return puts(PACKAGE_STRING), true;
    bool wants_help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
                      strcmp(words[0], "help") == 0;
    if (wants_help && count == 1)
        return help_print_overview(commands, COUNT_OF(commands)), true;
    const struct command *command = find_command(words[wants_help], err);
    if (command && wants_help)
        return help_print_command(command), true;
    return command && run_command(command, count, words, process, err);
}

/* A core dump is the recorded program's to leave, and not profview's. */
static void end_by_signal(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    raise(number);
}

int main(int argc, char **argv)
{
    static const int statuses[] = {
        [ERROR_FAILURE] = 1, [ERROR_REQUEST] = 1, [ERROR_USAGE] = 2, [ERROR_BUDGET] = 3};
    setlocale(LC_CTYPE, "");
    /* This makes a write past `ulimit -f` fail as on a full disk. */
    struct process process = {.ignored_file_size_signal = signal(SIGXFSZ, SIG_IGN) == SIG_IGN};
    system_tune_allocator();
    struct error err = {0};
    bool ok = run(argc - 1, argv + 1, &process, &err);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = error_errno(&err, "cannot write standard output");
    if (process.exit_signal)
        end_by_signal(process.exit_signal);
    if (ok)
        return process.exit_status;
    fputs("profview: ", stderr);
    text_print(stderr, err.message);
    fputc('\n', stderr);
    return process.exit_status ? process.exit_status : statuses[err.kind];
}
