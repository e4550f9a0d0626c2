/* profview record -- PROGRAM, and record --pid. All that it prints goes to standard error, since
 * standard output is the program's. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "base/installed.h"
#include "base/output.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/browser.h"
#include "cli/record.h"
#include "cli/serve.h"
#include "config.h"

#ifdef HAVE_RECORDER

#include "record/recorder.h"

#define AGENT "libprofview-agent.so"
#define LISTED_FILES 20

/* In seconds. */
#define SHORTEST_PERIOD 0.001
#define LONGEST_TIME 1e9

/* ---- Options ---- */

static bool find_agent(char path[PATH_MAX], struct error *err)
{
    static const char *const nearby[] = {".", "../lib/profview", "../lib64/profview", NULL};
    if (installed_find(AGENT, nearby, PKGLIBDIR, path))
        return true;
    return error_set(err,
                     "the recorder's library is not installed: " AGENT " is not in " PKGLIBDIR);
}

/* Leaves the seconds as they are if the option was not given. */
static bool read_time(const struct arguments *arguments, const char *name, double least,
                      double *seconds, struct error *err)
{
    const char *given = arguments_value(arguments, name);
    if (!given ||
        (units_parse_time(given, seconds) && *seconds >= least && *seconds <= LONGEST_TIME))
        return true;
    return error_usage(err, "--%s takes a time such as 500ms, 30s or 5min, not \"%s\"", name,
                       given);
}

static bool read_snapshot_options(const struct arguments *arguments,
                                  struct recorder_options *options, struct error *err)
{
    options->takes_snapshots = !arguments_value(arguments, "no-holders");
    options->duration = -1;
    if (!options->takes_snapshots && arguments_value(arguments, "every"))
        return error_usage(err, "--every is for heap snapshots, which --no-holders turns off");
    const char *pid = arguments_value(arguments, "pid");
    if (pid && !command_parse_pid(pid, &options->pid, err))
        return false;
    return read_time(arguments, "every", SHORTEST_PERIOD, &options->snapshot_period, err) &&
           read_time(arguments, "duration", 0, &options->duration, err);
}

static bool read_options(const struct arguments *arguments, struct recorder_options *options,
                         struct error *err)
{
    *options = (struct recorder_options){
        .command = arguments->operands,
        .output = arguments_value(arguments, "output"),
        .leaves_ocaml_alone = arguments_value(arguments, "no-ocaml"),
        .ignores_file_size_signal = arguments->process->ignored_file_size_signal,
    };
    const char *given = arguments_value(arguments, "sample-rate");
    const char *rate = given ? given : DEFAULT_SAMPLE_RATE;
    if (!units_parse_number(rate, "", &options->rate) || options->rate < RECORDING_LEAST_RATE ||
        options->rate > 1)
        return error_usage(err, "--sample-rate takes a number from 1e-9 to 1, not \"%s\"", rate);
    if (!read_snapshot_options(arguments, options, err))
        return false;

    if (!options->output)
        return true;
    if (strcmp(options->output, "-") == 0 || !options->output[0])
        return error_usage(err, "-o needs the name of a file: standard output is the program's");
    if (!options->pid && output_is_input(options->output, options->command[0]))
        return error_set(err, "%s: the output is also the program; choose another with -o",
                         options->output);
    return true;
}

/* ---- The list of files ---- */

static int largest_first(const void *left, const void *right)
{
    const struct volume *a = *(const struct volume *const *)left;
    const struct volume *b = *(const struct volume *const *)right;
    if (a->peak_bytes != b->peak_bytes)
        return a->peak_bytes < b->peak_bytes ? 1 : -1;
    return a->serial < b->serial ? -1 : 1;
}

static void print_volume(const struct volume *volume)
{
    text_print(stderr, volume->path);
    fputs(" (", stderr);
    if (volume->peak_bytes > 0)
        fprintf(stderr, "peak size %s", units_amount(volume->peak_bytes, "bytes").text);
    else
        fputs("size unknown", stderr);
    if (volume->is_forked)
        fputs(", forked", stderr);
    if (!volume->runs_ocaml && volume->samples_malloc)
        fputs(", not OCaml: only malloc is sampled", stderr);
    if (volume->ended_in_exec)
        fputs(", until an exec", stderr);
    if (volume->is_open)
        fputs(", still running", stderr);
    fputs(")\n", stderr);
}

static void print_quoted(const char *path)
{
    bool is_plain = !path[strcspn(path, " \t\n!\"#$&'()*;<>?[\\]^`{|}~")];
    struct buffer word = {0};
    buffer_puts(&word, is_plain ? "" : "'");
    buffer_puts(&word, path[0] == '-' ? "./" : "");
    for (const char *at = path; *at; at++) {
        if (*at == '\'')
            buffer_puts(&word, "'\\''");
        else
            buffer_putc(&word, *at);
    }
    buffer_puts(&word, is_plain ? "" : "'");
    text_print(stderr, buffer_text(&word));
    buffer_free(&word);
}

static void print_sorted(const struct volume **volumes, size_t count)
{
    size_t listed = count < LISTED_FILES ? count : LISTED_FILES;
    for (size_t i = 0; i < listed; i++) {
        for (size_t j = 0; j < volumes[i]->warnings.texts.count; j++)
            command_warn("%s: %s", volumes[i]->path, volumes[i]->warnings.texts.items[j]);
    }

    if (count == 1)
        fputs("profview: recorded ", stderr);
    else
        fprintf(stderr, "profview: recorded %zu files, the largest process first:\n", count);
    for (size_t i = 0; i < listed; i++) {
        fputs(count == 1 ? "" : "  ", stderr);
        print_volume(volumes[i]);
    }
    if (listed < count)
        fprintf(stderr, "  and %zu smaller ones in the same folder\n", count - listed);

    bool is_running = false;
    for (size_t i = 0; i < count; i++)
        is_running |= volumes[i]->is_open;
    if (is_running)
        fputs("profview: what is still running is recorded in the background until it ends\n",
              stderr);
}

static void print_files(const struct shelf *shelf, bool suggests_command)
{
    size_t count = shelf->volumes.count;
    const struct volume **volumes = array_new(count, sizeof *volumes);
    if (!volumes || count == 0) {
        free(volumes);
        return;
    }
    for (size_t i = 0; i < count; i++)
        volumes[i] = &shelf->volumes.items[i];
    qsort(volumes, count, sizeof *volumes, largest_first);
    print_sorted(volumes, count);

    /* A launcher, such as dune, may well be larger than the program that it starts. */
    size_t best = 0;
    while (best + 1 < count && volumes[best]->ended_in_exec)
        best++;
    if (suggests_command) {
        fputs("profview: next, try: profview leaks ", stderr);
        print_quoted(volumes[best]->path);
        fputc('\n', stderr);
    }
    free(volumes);
}

/* ---- Recording ---- */

/* A page that cannot be shown is no reason to disturb the program. */
static void show_file(struct serving *serving, struct arguments *arguments, const char *path)
{
    bool is_first = !serving->server;
    arguments->session.main.path = path;
    arguments->session.show_progress = false;
    struct error failure;
    if (!serving_show(serving, arguments, &failure)) {
        command_warn("%s", failure.message);
        return;
    }
    if (!is_first)
        return;
    fprintf(stderr, "Serving on %s\n", serving->listener.url);
    if (arguments_value(arguments, "open"))
        browser_open(serving->listener.url);
}

/* `serving` is NULL without --serve. */
static void record_to_the_end(struct recorder *recorder, struct serving *serving,
                              struct arguments *arguments)
{
    bool is_attached = arguments_value(arguments, "pid");
    for (;;) {
        switch (recorder_wait(recorder)) {
        case RECORDER_NEW_FILE:
            if (is_attached && !arguments_value(arguments, "duration")) {
                fputs("profview: recording until Ctrl-C, into ", stderr);
                text_print(stderr, recorder_root_path(recorder));
                fputc('\n', stderr);
            }
            if (serving)
                show_file(serving, arguments, recorder_root_path(recorder));
            break;
        case RECORDER_FAILED:
            command_warn("%s; the recording ends there, and the program is not affected",
                         recorder_failure(recorder));
            break;
        case RECORDER_ENDED:
            print_files(recorder_settle(recorder), !serving);
            if (!serving || !serving->server)
                return;
            fprintf(stderr, "profview: the %s has ended; %s stays until Ctrl-C\n",
                    is_attached ? "recording" : "program", serving->listener.url);
            break;
        case RECORDER_TOLD_TO_END:
            return;
        }
    }
}

bool record_program(struct arguments *arguments, struct error *err)
{
    struct recorder_options options;
    char agent[PATH_MAX];
    if (!read_options(arguments, &options, err) || (!options.pid && !find_agent(agent, err)))
        return false;
    options.agent = agent;
    bool serves = arguments_value(arguments, "serve");
    struct serving serving;
    if (serves && !serving_listen(&serving, arguments, err))
        return false;

    struct process *process = arguments->process;
    struct recorder *recorder = recorder_start(&options, &process->exit_status, err);
    if (recorder)
        record_to_the_end(recorder, serves ? &serving : NULL, arguments);
    if (serves)
        serving_end(&serving);
    if (!recorder)
        return false;

    int status = recorder_status(recorder);
    process->exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    process->exit_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    recorder_finish(recorder);
    return true;
}

#else

bool record_program(struct arguments *arguments, struct error *err)
{
    (void)arguments;
    return error_set(err, "this profview was built without the recorder, which needs Linux on "
                          "x86-64, with glibc 2.35 or later");
}

#endif
