/* profview export: writes a profile in another tool's format, or as a picture. */
#include <unistd.h>

#include "base/output.h"
#include "cli/command.h"
#include "export/export.h"

static const struct exporter *choose_exporter(const struct arguments *arguments, struct error *err)
{
    const char *format = arguments_value(arguments, "format");
    if (format)
        return exporter_find(format, err);
    const char *path = arguments_value(arguments, "output");
    const struct exporter *exporter = path ? exporter_for_path(path) : NULL;
    if (!exporter)
        error_format(err, ERROR_USAGE,
                     "give --format, or -o with an extension that names one, such as .svg");
    return exporter;
}

static bool write_file(const struct exporter *exporter, const struct export_request *request,
                       const char *path, struct error *err)
{
    struct output output;
    if (!output_open(&output, path, err))
        return false;
    bool ok = exporter->binary && isatty(fileno(output.file))
                  ? error_usage(err, "%s is a binary format: write it to a file or a pipe",
                                exporter->name)
                  : exporter->write(request, output.file, err);
    if (ok)
        return output_commit(&output, err);
    output_abandon(&output);
    return false;
}

static bool run_request(struct arguments *arguments, struct export_request *request,
                        struct error *err)
{
    const struct exporter *exporter = choose_exporter(arguments, err);
    if (!exporter)
        return false;
    for (size_t i = 0; i < arguments->given.count; i++) {
        const struct given_option *option = &arguments->given.items[i];
        if (!export_request_set(request, option->name, option->value, err))
            return false;
    }
    const char *given_path = arguments_value(arguments, "output");
    const char *path = given_path ? given_path : exporter->file_name;
    if (!command_check_output(arguments, path, err))
        return false;
    request->session = command_open(arguments, err);
    if (!request->session)
        return false;

    bool ok = exporter_check(exporter, request, err) && write_file(exporter, request, path, err);
    if (ok && !given_path && isatty(STDERR_FILENO))
        fprintf(stderr, "Wrote %s\n", path);
    session_close(request->session);
    return ok;
}

static bool run_export(struct arguments *arguments, struct error *err)
{
    struct export_request request = {.query = &arguments->query, .warn = command_warn};
    bool ok = run_request(arguments, &request, err);
    export_request_free(&request);
    return ok;
}

static const struct command_option options[] = {
    {"format", 'f', "FORMAT",
     "write pprof, perfetto, folded, csv, html, svg, png, pdf, stat or dot (default: by the "
     "extension of -o)"},
    {"output", 'o', "PATH",
     "write to this file, or with - to standard output (default: profile.EXTENSION)"},
    {"plot", 0, "PLOT",
     "choose what a picture shows: chart, flame, graph or timeline; with csv, chart writes the "
     "chart's numbers"},
    {"zoom", 0, "A..B",
     "draw this stretch of time in a chart or a timeline; --from and --to then mark a range in it"},
    {"heap-line", 0, "WHEN", "on draws the size of the heap over a chart, and off leaves it out"},
    {"flame", 0, "FRAMES", "put callees or callers below each box of a flame graph"},
    {"box", 0, "KEY", "zoom the flame graph to the box that has this key; repeatable"},
    {"view", 0, "VIEW", "choose the view that html opens with: table, flame, graph, gc or holders"},
    {"expand", 0, "KEYS",
     "open a row of the table in html or csv; give the keys that lead to it, joined by tabs; "
     "repeatable"},
    {"trunk", 0, NULL, "show the frames that all stacks share in the flame graph of html"},
    {0},
};

const struct command export_command = {
    .name = "export",
    .operands = "PROFILE",
    .summary = "write for pprof, Perfetto or a spreadsheet, or as a picture",
    .description =
        "Writes what the query options select in another tool's format, as one web page, or as a "
        "picture. An option that the format has no use for is refused. A file of data "
        "is always whole, so --limit is only for the layers of a chart, the lanes of a timeline, "
        "the boxes of a call graph and the rows that html shows at first.",
    .example = "profview export app.ctf --format pprof\n"
               "profview export app.ctf --user-code --by function -o heap.png\n"
               "profview export app.ctf --plot flame --at end -o flame.svg\n"
               "profview export app.ctf --plot graph --limit 25 -o calls.pdf",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = OPTIONS_INPUT | OPTIONS_BASE | OPTIONS_QUERY | OPTIONS_ROWS | OPTIONS_FOLD,
    .options = options,
    .run = run_export,
};
