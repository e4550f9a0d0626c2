/* profview demo: serves a profile that comes with the program. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/installed.h"
#include "cli/serve.h"

struct demo {
    const char *name;
    const char *profile;
    const char *symbols; /* or NULL */
};

static const struct demo demos[] = {
    {"spacetime", "shop-leak.spacetime.zst", "shop-leak.symbols"},
    {"memtrace", "leak.ctf", NULL},
    {"holders", "desk.profview.zst", NULL},
};

static const struct demo *choose_demo(const struct arguments *arguments)
{
    for (size_t i = 0; i < COUNT_OF(demos); i++)
        if (!arguments->operand_count || strcasecmp(arguments->operands[0], demos[i].name) == 0)
            return &demos[i];
    return NULL;
}

static bool find_file(const char *file, char found[PATH_MAX], struct error *err)
{
    static const char *const nearby[] = {"../share/profview/demo", "data/demo", "../data/demo",
                                         NULL};
    if (!installed_find(file, nearby, PKGDATADIR "/demo", found))
        return error_set(err, "the demo is not installed: %s is not in " PKGDATADIR "/demo", file);
    return true;
}

static bool run_demo(struct arguments *arguments, struct error *err)
{
    const struct demo *demo = choose_demo(arguments);
    if (!demo)
        return error_usage(err, "there is no demo '%s': choose spacetime, memtrace or holders",
                           arguments->operands[0]);
    char profile[PATH_MAX], symbols[PATH_MAX], folder[PATH_MAX];
    if (!find_file(demo->profile, profile, err) ||
        (demo->symbols && !find_file(demo->symbols, symbols, err)))
        return false;
    memcpy(folder, profile, strlen(profile) + 1);
    *strrchr(folder, '/') = '\0';

    const char *executables[] = {symbols}, *source_dirs[] = {folder};
    struct arguments serving = *arguments;
    serving.session.main = (struct source){profile, {executables, demo->symbols ? 1 : 0}, 0};
    serving.session.source_dirs = (struct path_list){source_dirs, 1};
    serving.session.no_cache = true;
    return serve_profile(&serving, err);
}

static const struct command_option options[] = {SERVE_OPTIONS, {0}};

const struct command demo_command = {
    .name = "demo",
    .operands = "[spacetime|memtrace|holders]",
    .summary = "explore a sample profile in the browser",
    .description = "Serves the profile of a small program that leaks, with its function names and "
                   "its source: a web shop recorded by Spacetime (the default), a server "
                   "traced by memtrace, or a help desk recorded by profview, with its holders.",
    .example = "profview demo --open",
    .most_operands = 1,
    .options = options,
    .run = run_demo,
};
