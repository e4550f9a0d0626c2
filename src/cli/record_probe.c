/* profview record --pico: captures samples from an RP2040 probe. */
#include "cli/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/serve.h"
#include "read/pico_record.h"
#include "record/probe/recording.h"
#include "symbols/symbols.h"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
static volatile sig_atomic_t interrupted;

static void note_signal(int number)
{
    (void)number;
    interrupted = 1;
}

/* ---- Options ---- */

static bool read_rate(const struct arguments *arguments, unsigned *interval, struct error *err)
{
    const char *given = arguments_value(arguments, "rate");
    const char *text = given ? given : DEFAULT_PROBE_RATE;
    double rate;
    if (!units_parse_number(text, "Hz", &rate) || rate <= 1000. / (PROBE_INTERVAL_LIMIT + 1) ||
        rate > 1000)
        return error_usage(err, "--rate takes from 0.016 to 1000 samples a second, not \"%s\"",
                           text);
    *interval = (unsigned)(1000 / rate);
    return true;
}

static bool read_options(const struct arguments *arguments, struct recording_options *options,
                         struct error *err)
{
    const char *output = arguments_value(arguments, "output");
    const char *duration = arguments_value(arguments, "duration");
    options->device = arguments_value(arguments, "pico");
    options->output = output ? output : DEFAULT_CAPTURE;
    options->settings.core0_only = arguments_value(arguments, "core0-only");
    options->settings.reset =
        arguments_value(arguments, "reset") || arguments_value(arguments, "pico-reset");
    if (duration && !(units_parse_time(duration, &options->duration) && options->duration > 0))
        return error_usage(err, "--duration takes a time such as 30 or 2min, not \"%s\"", duration);
    if (arguments_value(arguments, "serve") && strcmp(options->output, "-") == 0)
        return error_usage(err, "--serve needs the capture in a file, not on standard output");
    return read_rate(arguments, &options->settings.interval, err);
}

/* Makes the session that of the capture, with the program and the boot ROM as its executables. */
static bool plan_session(struct arguments *arguments, const char *capture, struct error *err)
{
    text_list *executables = &arguments->executables;
    if (arguments->operand_count && !array_push(executables, arguments->operands[0]))
        return error_memory(err);
    for (size_t i = 0; i < arguments->given.count; i++) {
        const struct given_option *option = &arguments->given.items[i];
        if (strcmp(option->name, "pico-bootloader") == 0 && !array_push(executables, option->value))
            return error_memory(err);
    }
    struct source *source = &arguments->session.main;
    source->executables = (struct path_list){executables->items, executables->count};
    if (!command_check_output(arguments, capture, err))
        return false;
    source->path = capture;
    arguments->session.read.format = PICO_FORMAT;
    return symbols_check(executables->items, executables->count, err);
}

/* ---- Recording ---- */

static void show_count(const struct recording_status *status)
{
    fprintf(stderr, "\r%s samples in %.1f s; Ctrl-C stops\033[K",
            units_amount((int64_t)status->count.records, "samples").text, status->seconds);
}

static bool record_until_signal(struct recording_options *options, struct recording_status *status,
                                struct error *err)
{
    struct sigaction action = {.sa_handler = note_signal}, before[COUNT_OF(stop_signals)];
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &before[i]);
        if (stop_signals[i] != SIGHUP || before[i].sa_handler != SIG_IGN) /* nohup ignores it */
            sigaction(stop_signals[i], &action, NULL);
    }
    options->interrupted = &interrupted;
    options->show = isatty(STDERR_FILENO) ? show_count : NULL;
    bool ok = recording_run(options, status, err);
    if (options->show)
        fputs("\r\033[K", stderr);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaction(stop_signals[i], &before[i], NULL);
    return ok;
}

static void print_outcome(const struct arguments *arguments,
                          const struct recording_options *options,
                          const struct recording_status *status)
{
    if (status->unplugged)
        command_warn("%s was unplugged; all that it sent is kept", options->device);
    if (status->count.skipped_bytes)
        command_warn("%" PRIu64 " bytes belong to samples that were cut",
                     status->count.skipped_bytes);
    bool piped = strcmp(options->output, "-") == 0;
    fprintf(stderr, "Recorded %s samples in %.1f s to ",
            units_amount((int64_t)status->count.records, "samples").text, status->seconds);
    text_print(stderr, piped ? "standard output" : options->output);
    if (!piped && !arguments_value(arguments, "serve")) {
        fputs("\nTo see them: profview serve ", stderr);
        text_print(stderr, options->output);
        for (size_t i = 0; i < arguments->executables.count; i++) {
            fputs(" -e ", stderr);
            text_print(stderr, arguments->executables.items[i]);
        }
    }
    fputc('\n', stderr);
}

bool record_probe(struct arguments *arguments, struct error *err)
{
    struct recording_options options = {0};
    struct recording_status status;
    if (!read_options(arguments, &options, err) || !plan_session(arguments, options.output, err) ||
        !record_until_signal(&options, &status, err))
        return false;
    print_outcome(arguments, &options, &status);
    return !arguments_value(arguments, "serve") || serve_profile(arguments, err);
}
