#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "cache/cache.h"
#include "cli/command.h"

/* A trace goes into the file while it is read. */
static bool write_cache(struct arguments *arguments, FILE *file, const char *name,
                        struct error *err)
{
    struct blob_store *cache = cache_create(fileno(file), name, err);
    if (!cache)
        return false;
    arguments->session.read.destination = cache;
    struct session *session = command_open(arguments, err);
    bool ok = session && cache_finish(cache, session->profile, err);
    session_close(session);
    blob_store_release(cache);
    return ok;
}

/* A database is not written from front to back, so a pipe or a device gets a copy of it. */
static bool write_output(struct arguments *arguments, struct output *output, struct error *err)
{
    if (output_is_seekable(output))
        return write_cache(arguments, output->file, output->path, err);
    FILE *scratch = output_open_scratch(err);
    if (!scratch)
        return false;
    bool ok = write_cache(arguments, scratch, "a temporary file", err);
    char piece[1 << 16];
    size_t size;
    while (ok && !ferror(output->file) && (size = fread(piece, 1, sizeof piece, scratch)) > 0)
        fwrite(piece, 1, size, output->file);
    if (ok && ferror(scratch))
        ok = error_errno(err, "cannot read a temporary file");
    fclose(scratch);
    return ok;
}

/* The output is opened first, so that a bad path is told before a long read. */
static bool process_into(struct arguments *arguments, const char *path, struct error *err)
{
    struct output output;
    if (!command_check_output(arguments, path, err) || !output_open(&output, path, err))
        return false;
    arguments->session.no_cache = true;
    if (isatty(fileno(output.file)))
        error_usage(err, "a .p file is not for a terminal: give -o FILE");
    else if (write_output(arguments, &output, err))
        return output_commit(&output, err);
    output_abandon(&output);
    return false;
}

static bool run_process(struct arguments *arguments, struct error *err)
{
    const char *given = arguments_value(arguments, "output"), *profile = arguments->operands[0];
    if (given)
        return process_into(arguments, given, err);
    if (strcmp(profile, "-") == 0)
        return error_usage(err, "a profile from standard input needs -o FILE");
    struct buffer path = {0};
    buffer_printf(&path, "%s.p", profile);
    bool ok = path.failed ? error_memory(err) : process_into(arguments, path.data, err);
    buffer_free(&path);
    return ok;
}

const struct command process_command = {
    .name = "process",
    .operands = "PROFILE",
    .summary = "write a profile's cache, PROFILE.p",
    .description = "Reads the profile and writes it as an SQLite file, which every command opens "
                   "at once. That file needs neither the profile nor the executable again, because "
                   "the names from -e are stored in it. So it is the file to keep or to send.",
    .example = "profview process -e foo.exe spacetime-1234\n"
               "ssh host cat trace.ctf | profview process - -o trace.p",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT,
    .options =
        (const struct command_option[]){
            {"output", 'o', "OUT",
             "write to this file, or with - to standard output (default: PROFILE.p)"},
            {0},
        },
    .run = run_process,
};
