/* profview record: its options, and which kind of recording they ask for. */
#include "cli/record.h"

#include "cli/serve.h"

static const char *const program_options[] = {"sample-rate", "no-ocaml",   "pid",
                                              "every",       "no-holders", NULL};
static const char *const sampler_options[] = {"sample-rate", "no-ocaml", NULL};
static const char *const probe_options[] = {"rate",       "reset",           "core0-only",
                                            "pico-reset", "pico-bootloader", NULL};

/* NULL if none of them was given. */
static const char *first_given(const struct arguments *arguments, const char *const *names)
{
    while (*names && !arguments_value(arguments, *names))
        names++;
    return *names;
}

static bool run_record(struct arguments *arguments, struct error *err)
{
    if (arguments_value(arguments, "pico")) {
        const char *misplaced = first_given(arguments, program_options);
        if (misplaced)
            return error_usage(err, "--%s is for a program, and not for --pico", misplaced);
        if (arguments->operand_count > 1)
            return error_usage(err, "'%s' is one argument too many", arguments->operands[1]);
        return record_probe(arguments, err);
    }

    const char *misplaced = first_given(arguments, probe_options);
    if (misplaced)
        return error_usage(err, "--%s needs the probe's port, such as --pico /dev/ttyACM0%s",
                           misplaced,
                           misplaced == probe_options[0] ? "; a program takes --sample-rate" : "");
    if (arguments_value(arguments, "pid")) {
        misplaced = first_given(arguments, sampler_options);
        if (misplaced)
            return error_usage(err,
                               "--%s is for a program that record starts: nothing is sampled "
                               "with --pid",
                               misplaced);
        if (arguments->operand_count > 0)
            return error_usage(err, "record takes a program or --pid, and not both");
        return record_program(arguments, err);
    }
    if (arguments_value(arguments, "duration"))
        return error_usage(err, "--duration needs --pid, or the probe's port, such as --pico "
                                "/dev/ttyACM0");
    if (arguments->operand_count == 0)
        return error_usage(err, "record needs a program, as in `profview record -- ./app`; or "
                                "--pid; or the probe's port, such as --pico /dev/ttyACM0");
    return record_program(arguments, err);
}

static const struct command_option options[] = {
    {"output", 'o', "FILE",
     "save the recording in this file (default: PROGRAM.PID.profview, or " DEFAULT_CAPTURE ")"},
    {"sample-rate", 0, "R",
     "sample each allocated word with this chance (default: " DEFAULT_SAMPLE_RATE ")"},
    {"no-ocaml", 0, NULL,
     "do not sample OCaml's allocations; malloc, the sizes and the heap snapshots are still "
     "recorded"},
    {"every", 0, "TIME", "take a heap snapshot this often (default: as the heap grows)"},
    {"no-holders", 0, NULL, "take no heap snapshots"},
    {"pid", 0, "PID",
     "record the size and heap snapshots of this running process, in place of starting a program"},
    {"duration", 0, "TIME", "with --pid or --pico, stop after this long (default: at Ctrl-C)"},
    {"serve", 0, NULL,
     "show the recording on the page while the program runs, or a probe's capture when it has "
     "ended"},
    SERVE_OPTIONS,
    {"pico", 0, "DEVICE", "sample an RP2040, through the first of the probe's serial ports"},
    {"rate", 0, "HZ",
     "with --pico, take this many samples a second on each core (default: " DEFAULT_PROBE_RATE ")"},
    {"reset", 0, NULL, "with --pico, restart the target, to profile it from its start"},
    {"core0-only", 0, NULL, "with --pico, do not sample core 1"},
    {"pico-reset", 0, NULL, "another name for --reset"},
    {"pico-bootloader", 0, "ELF",
     "with --pico, take the names of the boot ROM's functions from this file"},
    {0},
};

const struct command record_command = {
    .name = "record",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .summary = "run a program and record its memory, or sample an RP2040",
    .description =
        "Runs a program as it is, and records its OCaml allocations, its malloc and its size. "
        "It takes snapshots of OCaml's heap for `holders`: as that grows, at the end, and when "
        "record gets SIGURG. "
        "Each child that it forks or executes gets a file of its own. The program keeps its "
        "input, output and signals, and record exits with its status. With --pid, it watches a "
        "process that is running already. With --pico, it samples "
        "both cores of an RP2040 through a probe instead, until Ctrl-C, the end of --duration or "
        "unplugging. That capture holds only addresses: give the firmware with -e to the commands "
        "that read it.",
    .example = "profview record -- ./app --port 9000\n"
               "profview record --serve -- dune exec ./bin/main.exe\n"
               "profview record --pid 4100 --every 30s\n"
               "profview record --pico /dev/ttyACM0 --duration 10 --serve firmware.elf",
    .most_operands = SIZE_MAX,
    .shared_options = OPTIONS_SOURCES,
    .options = options,
    .run = run_record,
};
